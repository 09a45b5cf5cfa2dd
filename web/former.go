package web

import "net/http"

// formerRoutes show what force-pushes and deletions left behind.
var formerRoutes = []route{
	{get, inRepo + "/former-tips", admin, listFormerTips},
}

func listFormerTips(r *request) error {
	tips, err := r.snapshot.Repo().FormerTips()
	return r.answer(http.StatusOK, object{"tips": tips}, err)
}
