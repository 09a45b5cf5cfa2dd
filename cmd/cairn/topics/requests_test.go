package topics

import (
	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func (s *census) requests(ana tc.Client) {
	r := s.AddRepo(s, "default", "reviewed")
	ok(s.T, ana.Put(r.File("a"), "1\n"))
	commit := ana.Post(r.Path+"/proposals", `{"title":"Two","changes":[{"op":"put","path":"a","content":"2\n","if_match":"*"}]}`).Field(s, "commit")
	request := r.Path + "/requests/1"
	ok(s.T,
		ana.Patch(request, `{"title":"Make it two","state":"closed"}`),
		ana.Patch(request, `{"state":"open"}`),
		ana.Post(request+"/comments", `{"text":"Why?","path":"a"}`),
		s.Admin.Post(request+"/reviews", tc.Object{"verdict": "approve", "commit": commit}),
		ana.Post(request+"/merge", tc.Object{"commit": commit}),
		ana.Post(request+"/revert", nil),
		s.Admin.Put(r.At("protections", "release/*"), `{}`),
		s.Admin.Delete(r.At("protections", "release/*")),
		ana.Post(r.Path+"/releases", `{"name":"v1"}`),
		s.Admin.Delete(r.At("releases", "v1")),
	)
}
