package tenant

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/style"
)

// stylist is an operator whose every call sees the latest records.
type stylist struct {
	*testing.T
	*Accounts
}

func newStylist(t *testing.T) stylist {
	t.Parallel()
	dir, err := repo.Open(t.TempDir(), repo.Options{Node: "a"})
	require.NoError(t, err)
	t.Cleanup(func() { dir.Close() })
	s := stylist{t, Open(dir, DefaultName)}
	_, err = s.Found(t.Context(), "token-of-the-stylist")
	require.NoError(t, err)
	return s
}

func (s stylist) caller() *Caller {
	c, err := s.Authenticate(s.Context(), Credentials{Token: "token-of-the-stylist"})
	require.NoError(s, err)
	return c
}

func (s stylist) save(name, css string) style.File {
	saved, err := s.caller().SaveStyle(s.Context(), name, StyleDraft{StyleSource: StyleSource{LightCSS: css}})
	require.NoError(s, err)
	return style.File(saved.LightHash + ".css")
}

func (s stylist) choose(name string, from map[string]string) error {
	_, err := s.caller().SetPolicy(s.Context(), DefaultName, PolicyPatch{StylePatch: StylePatch{Set(name), Set(from)}})
	return err
}

func TestTheHighestVersionThatTheCellHasReachedApplies(t *testing.T) {
	s := newStylist(t)
	for _, name := range []string{"base", "nine", "ten"} {
		s.save(name, name+"{}")
	}
	require.NoError(t, s.choose("base", map[string]string{"1.9": "nine", "v1.10.0": "ten", "3": ""}))
	for _, c := range []struct{ first, second, want string }{
		{"v1.8.9", "v1.8.9", "base"}, {"v1.9.0", "v1.9.0", "nine"}, {"v1.10.0-4-gabc", "v2.0.0", "ten"},
		{"v1.10.0", "v1.9.7", "nine"}, {"(devel)", "1234567", "base"}, {"v3.0.0", "v3.1.0", ""},
	} {
		s.TakeVersionFrom(func() ([]cluster.Member, error) {
			return []cluster.Member{{Version: c.first, Up: true}, {Version: c.second, Up: true}, {Version: "v0.1.0"}}, nil
		})
		manifest, err := s.caller().TenantStyle(t.Context(), DefaultName)
		require.NoError(t, err)
		assert.Equal(t, c.want, manifest.Name, c)
	}
	assert.ErrorContains(t, s.choose("", map[string]string{"next": "ten"}), "not a version")
	assert.ErrorContains(t, s.choose("", map[string]string{"2": "ten", "2.0": "nine"}), "the same version")
	assert.ErrorContains(t, s.choose("absent", nil), `no style "absent"`)
	assert.Equal(t, "base", s.caller().StyleChoice(t.Context(), DefaultName).Style)
}

func TestWhatIsNoLongerNamedStaysForADay(t *testing.T) {
	s := newStylist(t)
	replaced, others := s.save("one", "a{}"), s.save("unworn", "z{}")
	require.NoError(t, s.choose("one", nil))
	dropped := s.save("one", "b{}")
	s.save("two", "a{}")
	worn := s.save("two", "c{}")
	require.NoError(t, s.choose("two", nil))
	require.NoError(t, s.caller().DeleteStyle(t.Context(), "one"))

	after := func(wait time.Duration) (served, stored []style.File) {
		now := s.dir.Now().Add(wait)
		current, _, err := s.records(t.Context())
		require.NoError(t, err)
		for _, file := range []style.File{replaced, dropped, worn, others} {
			if data, err := s.fileOfLook(t.Context(), current, current.tenants[DefaultName].Look, file, now); err == nil && file.Holds(data) {
				served = append(served, file)
			}
		}
		require.NoError(t, s.sweepStyles(t.Context(), now))
		current, control, err := s.records(t.Context())
		require.NoError(t, err)
		require.NoError(t, VerifyRecords(control, current.commit))
		return served, slices.Collect(maps.Keys(current.styles.files))
	}
	served, stored := after(styleGrace - time.Minute)
	assert.Equal(t, []style.File{replaced, dropped, worn}, served)
	assert.Len(t, stored, 4)
	served, stored = after(styleGrace + time.Minute)
	assert.Equal(t, []style.File{worn}, served)
	assert.ElementsMatch(t, []style.File{worn, others}, stored)
	assert.Len(t, s.latest.Load().styles.byID, 2)

	require.NoError(t, s.change(t.Context(), system, func(e *edit) error {
		e.put(styleFilesFolder, string(worn), rawRecord("d{}"), true)
		return nil
	}))
	current, control, err := s.records(t.Context())
	require.NoError(t, err)
	assert.ErrorContains(t, VerifyRecords(control, current.commit), string(worn))
}
