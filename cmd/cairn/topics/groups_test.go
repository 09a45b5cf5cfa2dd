package topics

func (s *census) groups() {
	group, roles, admin := inDefault+"/groups/risk", s.Repo("default", "loans").Path+"/roles", s.Admin
	ok(s.T,
		admin.Put(group, `{"members":["ana"]}`),
		admin.Put(group, `{"role":"viewer","claims":["risk"],"members":[]}`),
		admin.Put(roles+"/groups/risk", `{"role":"editor"}`),
		admin.Delete(group),
	)
}
