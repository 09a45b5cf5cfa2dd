package cli

import (
	"cmp"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cairnrepo/cairn/web/client"
)

// maxStyleFile is far above what the server takes, which then says how much that is.
const maxStyleFile = 4 << 20

var themeKeys = []string{"primary", "accent", "header", "background", "text", "font"}

func (a *app) stylesCommand() *cobra.Command {
	withStyle := func(run func(s client.Style, args []string) error) func([]string) error {
		return func(args []string) error {
			s, err := a.client.Style(a.ctx, args[0])
			if err != nil {
				return err
			}
			return run(s, args)
		}
	}
	cmd := a.family("styles", "Manage the styles that tenants wear",
		a.command("ls", "List the styles of all cells", cobra.NoArgs, func([]string) error {
			styles, err := a.client.Styles(a.ctx)
			return table(a, styles, err, "STYLE CELL DARK IMAGES", func(s client.Style) []string {
				return []string{s.Name, s.Cell, yesNo(s.DarkHash != s.LightHash), cmp.Or(strings.Join(slices.Sorted(maps.Keys(s.Images)), ","), "-")}
			})
		}),
		a.command("show NAME", "Show a style's themes, CSS and images", cobra.ExactArgs(1), withStyle(a.showStyle)),
		a.setStyleCommand(),
		a.useStyleCommand(),
		a.command("rename NAME NEW", "Rename a style; its tenants keep it", cobra.ExactArgs(2), withStyle(func(s client.Style, args []string) error {
			s, err := a.client.RenameStyle(a.ctx, s, args[1])
			return a.answer(s, err, "Renamed %s to %s.", args[0], s.Name)
		})),
		a.command("rm NAME", "Delete a style that no tenant has", cobra.ExactArgs(1), withStyle(func(s client.Style, _ []string) error {
			return a.done(a.client.DeleteStyle(a.ctx, s), "Deleted %s.", s.Name)
		})))
	cmd.Aliases = []string{"style"}
	return cmd
}

func (a *app) showStyle(s client.Style, _ []string) error {
	if a.json {
		return a.answer(s, nil, "")
	}
	a.line("%s, revision %d, in the cell %s", s.Name, s.Revision, s.Cell)
	pairs := func(title string, values map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			a.line("%-11s %s=%s", title, key, values[key])
		}
	}
	pairs("light-theme", s.LightTheme)
	pairs("dark-theme", s.DarkTheme)
	pairs("image", s.Images)
	for _, slot := range [][2]string{{"light", s.LightCSS}, {"dark", s.DarkCSS}} {
		if slot[1] != "" {
			a.line("/* %s */", slot[0])
		}
		for line := range strings.Lines(slot[1]) {
			a.line("%s", strings.TrimRight(line, "\r\n"))
		}
	}
	return nil
}

func readStyleFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxStyleFile+1))
	if len(data) > maxStyleFile {
		return nil, usage("%s is far too large for a style.", name)
	}
	return data, err
}

// readCSS gives nothing for no name.
func readCSS(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	data, err := readStyleFile(name)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil && !utf8.Valid(data) {
		err = usage("%s is not Unicode text. Save it as UTF-8.", name)
	}
	return string(data), err
}

// setSlot applies the flags --SLOT and --SLOT-theme.
func setSlot(cmd *cobra.Command, slot string, theme *map[string]string, css *string) (err error) {
	settings, _ := cmd.Flags().GetStringArray(slot + "-theme") // it is declared so
	for _, setting := range settings {
		key, value, ok := strings.Cut(setting, "=")
		if !ok || !slices.Contains(themeKeys, key) {
			return usage("--%s-theme takes KEY=VALUE with one of the keys %s, not %q.", slot, strings.Join(themeKeys, ", "), setting)
		}
		if *theme == nil {
			*theme = map[string]string{}
		}
		(*theme)[key] = value
	}
	if flag := cmd.Flag(slot); flag.Changed {
		*css, err = readCSS(flag.Value.String())
	}
	return err
}

func (a *app) setStyleCommand() *cobra.Command {
	var cmd *cobra.Command
	var images []string
	var noDark bool
	cmd = a.command("set NAME", "Create a style, or change the parts of it that are given\nAn empty value removes a part.", cobra.ExactArgs(1), func(args []string) error {
		s, err := a.client.Style(a.ctx, args[0])
		if client.Code(err) == client.NotFound {
			s, err = client.Style{Name: args[0]}, nil
		}
		if noDark {
			s.DarkTheme, s.DarkCSS = nil, ""
		}
		if err = cmp.Or(err, setSlot(cmd, "light", &s.LightTheme, &s.LightCSS), setSlot(cmd, "dark", &s.DarkTheme, &s.DarkCSS)); err != nil {
			return err
		}
		added := map[string][]byte{}
		for _, image := range images {
			name, file, ok := strings.Cut(image, "=")
			if delete(s.Images, name); !ok {
				return usage("--image takes NAME=FILE, such as logo=logo.svg, not %q.", image)
			} else if file == "" {
				continue
			}
			if added[name], err = readStyleFile(file); err != nil {
				return err
			}
		}
		s, err = a.client.SaveStyle(a.ctx, s, added)
		return a.answer(s, err, "Saved %s, revision %d.", s.Name, s.Revision)
	})
	for _, slot := range []string{"light", "dark"} {
		cmd.Flags().String(slot, "", "a `file` with the CSS of the "+slot+" slot")
		cmd.Flags().StringArray(slot+"-theme", nil, "`KEY=VALUE`, with the key "+strings.Join(themeKeys, ", ")+"; can be repeated")
	}
	cmd.Flags().StringArrayVar(&images, "image", nil, "`NAME=FILE`, such as logo=logo.svg; can be repeated")
	cmd.Flags().BoolVar(&noDark, "no-dark", false, "remove the dark slot, so that the light one serves")
	return cmd
}

func (a *app) useStyleCommand() *cobra.Command {
	var from string
	cmd := a.command("use TENANT [NAME]", "Give a tenant a style\nWithout a name, it takes the style away.", cobra.RangeArgs(1, 2), func(args []string) error {
		fields := map[string]any{"style": optional(args, 1)}
		if from != "" {
			p, err := a.client.Policy(a.ctx, args[0])
			if err != nil {
				return err
			}
			styles := map[string]string{}
			maps.Copy(styles, p.StylesFrom)
			if _, has := styles[from]; !has && len(args) == 1 {
				return usage("%s has no style from %q on. Its style is %s.", p.Name, from, stylesOf(p))
			}
			if styles[from] = optional(args, 1); len(args) == 1 {
				delete(styles, from)
			}
			fields = map[string]any{"styles_from": styles, "revision": p.Revision}
		}
		p, err := a.client.SetPolicy(a.ctx, args[0], fields)
		return a.answer(p, err, "The style of %s is %s.", p.Name, stylesOf(p))
	})
	cmd.Flags().StringVar(&from, "from", "", "only from this `version` of Cairn on, such as 2.1")
	return cmd
}

func stylesOf(p client.TenantPolicy) string {
	text := cmp.Or(p.Style, "none")
	for _, version := range slices.Sorted(maps.Keys(p.StylesFrom)) {
		text += "; from " + version + " " + cmp.Or(p.StylesFrom[version], "none")
	}
	return text
}
