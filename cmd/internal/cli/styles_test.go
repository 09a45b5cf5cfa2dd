package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/web/client"
)

func TestTheExamplesOfStylesWork(t *testing.T) {
	s := newScene(t)
	examples := tc.Examples(t, "styles.md", "sh", "", "Styles by version")
	binary, err := tc.Binary()
	require.NoError(t, err)
	admin := s.cluster.Admin
	command := fmt.Sprintf("cairn() { CAIRN_SERVER=%q CAIRN_TOKEN=%q %q \"$@\"; }\n", admin.URL(), admin.Token, binary)
	admin.Bash(t, command+strings.ReplaceAll(examples, "use default", "use "+s.Tenant))
	assert.Contains(t, s.anaREST.Get(tc.API+"/tenants/"+s.Tenant).Text(), `"style":"brand","styles_from":{"2.0":"brand2"}`)
}

func TestStyles(t *testing.T) {
	s := newScene(t)
	admin, name := s.cluster.Admin.Shell(t), "brand"+s.Tenant
	shown := func() (style client.Style) {
		admin.JSON(&style, "styles", "show", name)
		return style
	}
	admin.Write("logo.svg", `<svg xmlns="http://www.w3.org/2000/svg"/>`)
	for _, saved := range []string{"é{}", "\ufeffé{}", "\xff\xfe\xe9\x00{\x00}\x00"} {
		admin.Write("a.css", saved)
		admin.Must("styles", "set", name, "--light", "a.css", "--dark-theme", "font=Georgia, serif", "--image", "logo=logo.svg")
		assert.Equal(t, "é{}", shown().LightCSS)
	}
	assert.Contains(t, admin.Must("styles", "set", name, "--light-theme", "primary=#a12"), "revision 2")
	assert.Equal(t, "Georgia, serif", shown().DarkTheme["font"])
	assert.Regexp(t, name+` +default +yes +logo`, admin.Must("styles", "ls"))
	assert.Contains(t, admin.Must("styles", "show", name), "primary=#a12")
	admin.Must("styles", "set", name, "--no-dark", "--image", "logo=")
	assert.Equal(t, shown().LightHash, shown().DarkHash)
	assert.Empty(t, shown().Images)

	admin.Write("a.css", "a {\n  color red\n}")
	assert.Contains(t, admin.Run("styles", "set", name, "--light", "a.css").String(), "light_css, line 2")
	assert.Contains(t, admin.Run("styles", "set", name, "--light-theme", "colour=red").String(), "one of the keys")
	assert.Contains(t, s.ana.Run("styles", "ls").String(), "Only an operator")

	admin.Must("styles", "use", s.Tenant, name)
	admin.Must("styles", "use", s.Tenant, name, "--from", "99.1")
	admin.Must("styles", "rename", name, name+"2")
	name += "2"
	assert.Contains(t, admin.Must("tenants", "show", s.Tenant), name+"; from 99.1 "+name)
	assert.Equal(t, name, s.bobREST.Get(tc.API+"/tenants/"+s.Tenant+"/style").Field(t, "name"))
	assert.Contains(t, admin.Run("styles", "rm", name).String(), "Give it another first")
	admin.Must("styles", "use", s.Tenant)
	assert.Contains(t, admin.Must("styles", "use", s.Tenant, "--from", "99.1"), "is none.")
	admin.Must("styles", "rm", name)
}
