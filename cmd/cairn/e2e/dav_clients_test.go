package e2e

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestDAVPassesLitmus(t *testing.T) {
	s := newScene(t)
	// Each request goes to the other node. A proxy answers Expect: 100-continue itself, so that suite goes direct.
	balanced := nginx(t, s.cluster, "location / { proxy_pass http://cairn; proxy_set_header Host $host; }")
	passed := 0
	for suites, base := range map[string]string{"basic copymove props locks": balanced, "basic http": s.ana.URL()} {
		litmus := exec.CommandContext(t.Context(), "litmus", "-k", base+s.drive(s.ana).url(""), s.ana.Name, s.ana.Token)
		litmus.Dir, litmus.Env = t.TempDir(), append(os.Environ(), "TESTS="+suites)
		out, err := litmus.CombinedOutput()
		require.NoError(t, err, "this test needs litmus\n%s", out)
		require.NotRegexp(t, `WARNING|FAIL|SKIPPED`, string(out))
		passed += len(regexp.MustCompile(`(?m) pass$`).FindAll(out, -1))
	}
	const inBasic = 16
	require.Equal(t, 104, passed-inBasic)
	s.fsck()
}

func TestDAVSyncsWithRclone(t *testing.T) {
	s := newScene(t)
	here, there, config := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "rclone.conf")
	rclone := func(args ...string) string {
		t.Helper()
		out, err := exec.CommandContext(t.Context(), "rclone", append(args, "--config", config, "--retries", "1")...).CombinedOutput()
		require.NoError(t, err, "this test needs rclone\n%s", out)
		return string(out)
	}
	rclone("config", "create", "a", "webdav", "url", s.ana.URL()+"/dav/", "vendor", "owncloud", "user", s.ana.Name, "pass", s.ana.Token, "--obscure")
	rclone("config", "create", "b", "webdav", "url", s.bob.URL()+"/dav/", "vendor", "other", "bearer_token", s.bob.Token)
	remote, past := s.FullName()+"/work", time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC)
	write := func(name, content string, modified time.Time) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(here, name)), 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(here, name), []byte(content), 0o600))
		require.NoError(t, os.Chtimes(filepath.Join(here, name), modified, modified))
	}
	all := files{"a%m.txt": "1", "a%3Ab": "2", "a:b": "3", "a+b & c": "4", "a#b?": "5", "dir./期日.txt": "6", "dir /empty": "", "deadbeef": "7", "big": strings.Repeat("8", 3<<20)}
	for name, content := range all {
		write(name, content, past)
	}
	rclone("sync", here, "a:"+remote)
	for name, content := range all {
		s.wantFile("work/"+name, content)
	}
	s.writesNothing(func() { require.NotContains(t, rclone("sync", "-v", here, "a:"+remote), "Copied") })

	write("a:b", "9", past.Add(time.Minute)) // only its time tells
	require.NoError(t, os.RemoveAll(filepath.Join(here, "dir.")))
	require.Equal(t, 1, strings.Count(rclone("sync", "-v", here, "a:"+remote), "Copied"))
	s.wantFile("work/a:b", "9")
	s.ana.Get(s.At("tree", "work/dir.")).Want(t, http.StatusNotFound)

	rclone("moveto", "b:"+remote, "b:"+remote+"ed")
	rclone("sync", "b:"+remote+"ed", there)
	rclone("check", "--download", here, there)
	require.Equal(t, "loans/\n", rclone("lsf", "b:"+s.Tenant))
	s.fsck()
}

// libreOffice starts it for a user, and returns a function that has it take a step of testdata/libreoffice.py.
func libreOffice(t *testing.T, as tc.Client) func(step string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*tc.Patience())
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "/usr/bin/python3", "testdata/libreoffice.py", t.TempDir(), as.URL()+"/dav/", as.Name, as.Token)
	cmd.Stderr, cmd.SysProcAttr, cmd.Env = t.Output(), &syscall.SysProcAttr{Setpgid: true}, append(os.Environ(), "TMPDIR="+t.TempDir())
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	steps, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { t.Log("LibreOffice ended:", steps.Close(), cmd.Wait()) })
	answers := bufio.NewScanner(out)
	return func(step string) string {
		t.Helper()
		_, err := fmt.Fprintln(steps, step)
		require.NoError(t, err)
		require.True(t, answers.Scan(), "%s failed; this test needs libreoffice-writer, libreoffice-calc and python3-uno", step)
		return answers.Text()
	}
}

func TestDAVEditsWithLibreOffice(t *testing.T) {
	s := newScene(t)
	office := libreOffice(t, s.ana)
	for name, kind := range map[string]string{"Q1 plan.docx": "swriter|MS Word 2007 XML", "rates.ods": "scalc|calc8"} {
		address := s.ana.URL() + s.drive(s.ana).url(name)
		office("new " + kind + "|" + address)
		office("close")
		s.ana.Patch(s.At("notes", name), object{"add_tags": []string{"final"}}).Want(t, http.StatusOK)
		_, link := s.officeLink(s.ana.On(1), name)
		for text, address := range map[string]string{"signed in": address, "by link": link} {
			saves := len(s.subjects(name))
			require.Equal(t, "writable", office("open "+address))
			office("write " + text)
			office("save")
			wantLocked(t, s.save(s.bob, name, "*", "bob's"), s.ana)
			office("close")
			s.wantLocks()
			require.Len(t, s.subjects(name), saves+1)

			s.lock(s.bob, name, "").Want(t, http.StatusOK)
			require.Equal(t, "read-only", office("open "+address))
			require.Equal(t, text, office("read"))
			office("close")
			s.unlock(s.bob, name, "").Want(t, http.StatusNoContent)
		}
		require.Equal(t, "[final]", s.bob.Get(s.At("notes", name)).Field(t, "tags"))
	}
	s.drive(s.ana).wantNames("", "Q1 plan.docx", "rates.ods")
}
