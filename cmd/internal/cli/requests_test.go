package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/web/client"
)

func TestRequests(t *testing.T) {
	s := newScene(t)
	s.save("rate.txt", "rate 4\r\n")
	repo := s.FullName()
	on := func(verb string, rest ...string) []string {
		return append([]string{"requests", verb, repo, "1"}, rest...)
	}
	s.ana.Must("get", s.at("rate.txt"))
	s.ana.Run("requests", "propose", "rate.txt", "-t", "Nothing").Want(2, "nothing to propose")
	s.ana.Write("rate.txt", "rate 5\r\n")
	s.save("rate.txt", "rate 6\r\n")
	var q client.ChangeRequest
	s.ana.JSON(&q, "requests", "propose", "rate.txt", "-t", "Raise it", "-r", s.bobREST.Name)
	s.ana.Run("requests", "add", repo, q.Source, "-t", "Again").Want(5, "open already")
	require.Contains(t, s.bob.Must("requests", "ls"), "Raise it")
	require.Contains(t, s.ana.Must("requests", "ls", "--mine"), "Raise it")
	require.Contains(t, s.bob.Must(on("diff")...), "-rate 4\n+rate 5\n")

	s.bob.Must(on("comment", "Why?\x1b[2J", "--path", "rate.txt", "--line", "1")...)
	s.bob.Must(on("ask-changes", q.Commit[:8], "-m", "It conflicts")...)
	require.Regexp(t, `(?s)Conflict: rate.txt.*on rate.txt:1\n +Why\?\\x1b.*asked for changes`, s.ana.Must(on("show")...))
	s.bob.Must(on("uncomment", "1")...)
	s.ana.Run(on("merge", q.Commit)...).Want(5, "rate.txt")
	s.ana.Run(on("update")...).Want(5, "Run: cairn requests update "+repo+" 1 with --take-source")
	var found client.Conflicts
	s.ana.JSON(&found, on("conflicts")...)
	s.ana.Run(on("update", "--take-source", "rat.txt")...).Want(2, "has no conflict")
	s.ana.Write("fix.json", "\ufeff"+`{"commit":"`+found.Commit+`","target_commit":"`+found.TargetCommit+`","resolutions":[{"path":"rate.txt","hunks":[{"text":"rate 7\n"}]}]}`)
	var updated client.Saved
	s.ana.JSON(&updated, on("update", "--resolutions", "fix.json")...)

	s.ana.Must(on("edit", "-t", "Raise it more")...)
	s.ana.Must(on("close")...)
	s.ana.Must(on("reopen")...)
	s.bob.Run(on("approve", q.Commit)...).Want(5, "Look at it again")
	s.bob.Must(on("approve", updated.Commit)...)
	s.ana.Must(on("merge", updated.Commit[:7], "--method", "squash", "--delete-branch")...)
	require.Equal(t, "rate 7\r\n", s.stored("rate.txt"))
	require.Regexp(t, "merged .* Raise it more", s.bob.Must("requests", "ls", repo, "--state", "all"))
	s.bob.Must(on("revert")...)
	require.Equal(t, "rate 6\r\n", s.stored("rate.txt"))
}

func TestAProposalIsAmendedByPutAndItsMergeIsGot(t *testing.T) {
	s := newScene(t)
	s.save("rules/rate.txt", "a\nb\nc\nd\n", "rules/other.txt", "one")
	s.ana.Must("get", s.at("rules"))
	s.save("rules/other.txt", "two")
	s.ana.Write("rules/rate.txt", "A\nb\nc\nd\n")
	s.ana.Must("requests", "propose", "rules", "-t", "Raise it")
	s.ana.Write("rules/rate.txt", "AA\nb\nc\nd\n")
	var amended summary
	s.ana.JSON(&amended, "put", "rules", "--ref", "proposal-1")
	require.Equal(t, "a\nb\nc\nd\n", s.stored("rules/rate.txt"))

	s.save("rules/rate.txt", "a\nb\nc\nD\n")
	s.bob.Must("requests", "merge", s.FullName(), "1", amended.Commits[0])
	s.ana.Must("get", s.at("rules"))
	require.Equal(t, "AA\nb\nc\nD\n", s.ana.Read("rules/rate.txt"))
	require.Equal(t, "two", s.ana.Read("rules/other.txt"))
}
