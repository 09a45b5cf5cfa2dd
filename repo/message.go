package repo

// Message returns that of the view's commit.
func (v View) Message() (string, error) {
	commit, err := v.repo.objects.Commit(v.Commit)
	if err != nil {
		return "", err
	}
	return commit.Message, nil
}
