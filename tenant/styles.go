package tenant

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/directory"
	"github.com/cairnrepo/cairn/tenant/style"
)

// Manifest names the files of a style. Without a dark slot, both hashes are the light one's.
type Manifest struct {
	// Name is empty for a tenant that has no style. Its bodies are then empty too.
	Name      string                `json:"name"`
	LightHash string                `json:"light_hash"`
	DarkHash  string                `json:"dark_hash"`
	Images    map[string]style.File `json:"images"`
}

func (s *styleRecord) manifest() Manifest {
	m := Manifest{s.Name, s.Light.Body.Hash(), s.darkSlot().Body.Hash(), map[string]style.File{}}
	for _, image := range s.Images {
		m.Images[image.Name] = image.File
	}
	return m
}

// Style is one of any cell's.
type Style struct {
	ID string `json:"id"`
	Manifest
	// Cell keeps it, and only there can it be changed.
	Cell     string `json:"cell"`
	Revision uint64 `json:"revision"`
}

// StyleSource is what a style's bodies are made from. It has a dark slot if either of its parts is not empty.
type StyleSource struct {
	LightTheme style.Theme `json:"light_theme"`
	LightCSS   string      `json:"light_css"`
	DarkTheme  style.Theme `json:"dark_theme"`
	DarkCSS    string      `json:"dark_css"`
}

// EditableStyle is a style with its source.
type EditableStyle struct {
	Style
	StyleSource
}

// StyleDraft is a style to save.
type StyleDraft struct {
	StyleSource
	// Images, if given, replace all that it has.
	Images map[string]ImageDraft `json:"images"`
	// Revision, if given, is the only one to replace. A style that does not exist has 0.
	Revision *uint64 `json:"revision"`
}

// ImageDraft is new bytes, or a file that the style has.
type ImageDraft struct {
	Content []byte     `json:"content_base64"`
	File    style.File `json:"file"`
}

// heldStyle is a record with the other cell that keeps it, if any.
type heldStyle struct {
	*styleRecord
	cell *directory.Cell
}

func (a *Accounts) describeStyle(s heldStyle) Style {
	described := Style{s.ID, s.manifest(), a.cell, s.Revision}
	if s.cell != nil {
		described.Cell = s.cell.Name
	}
	return described
}

// styleByID returns no record if no cell has it.
func (a *Accounts) styleByID(ctx context.Context, r *records, id string) heldStyle {
	if own := r.styles.byID[id]; own != nil || id == "" {
		return heldStyle{styleRecord: own}
	}
	for _, e := range directory.Lookup[styleEntry](ctx, a.Cells(), styleKind, id) {
		if e.Value.ID == id && a.genuine(&e.Value, e.Cell) {
			return heldStyle{&e.Value.styleRecord, &e.Cell}
		}
	}
	return heldStyle{}
}

// stylesElsewhere lists those of the other cells, in the order of the cells' names.
func (a *Accounts) stylesElsewhere(ctx context.Context) (styles []heldStyle) {
	d := a.Cells()
	for _, listing := range d.List(ctx, styleKind, d.Others()...) {
		for _, data := range listing.Entries {
			if e := new(styleEntry); json.Unmarshal(data, e) == nil && a.genuine(e, listing.Cell) && !e.Deleted {
				styles = append(styles, heldStyle{&e.styleRecord, &listing.Cell})
			}
		}
	}
	return styles
}

// styleByName prefers this cell's own.
func (a *Accounts) styleByName(ctx context.Context, r *records, name string) (heldStyle, error) {
	if own := r.styles.find(name); own != nil {
		return heldStyle{styleRecord: own}, nil
	}
	for _, s := range a.stylesElsewhere(ctx) {
		if s.Name == name {
			return s, nil
		}
	}
	return heldStyle{}, repo.Errorf(repo.ErrNotFound, "There is no style %.80q. Create it first.", name)
}

// styleFile returns a file's bytes from the cell that keeps it.
func (a *Accounts) styleFile(ctx context.Context, s heldStyle, file style.File) ([]byte, error) {
	if s.cell == nil || file == style.Empty {
		return a.ownStyleFile(ctx, file)
	}
	data, err := a.Cells().Body(ctx, *s.cell, styleFileKind, string(file))
	if err != nil || !file.Holds(data) {
		return nil, &repo.Error{Kind: repo.ErrUnavailable, Cause: err, Text: "The style is kept by the cell " + s.cell.Name + ", which does not give this file now. Try again later."}
	}
	return data, nil
}

// Styles lists those of all cells by name, for an operator. Of namesakes, the one that the name means here comes first.
func (c *Caller) Styles(ctx context.Context) ([]Style, error) {
	if err := c.MustOperate(); err != nil {
		return nil, err
	}
	styles := []Style{}
	for _, s := range c.records.styles.byID {
		if !s.Deleted {
			styles = append(styles, c.accounts.describeStyle(heldStyle{styleRecord: s}))
		}
	}
	for _, s := range c.accounts.stylesElsewhere(ctx) {
		styles = append(styles, c.accounts.describeStyle(s))
	}
	slices.SortStableFunc(styles, func(a, b Style) int { return cmp.Compare(a.Name, b.Name) })
	return styles, nil
}

func (c *Caller) findStyle(ctx context.Context, name string) (heldStyle, error) {
	if err := c.MustOperate(); err != nil {
		return heldStyle{}, err
	}
	return c.accounts.styleByName(ctx, c.records, name)
}

// Style looks one up by name, for an operator.
func (c *Caller) Style(ctx context.Context, name string) (found EditableStyle, err error) {
	s, err := c.findStyle(ctx, name)
	if err != nil {
		return found, err
	}
	source := func(slot slotRecord) (style.Theme, string, error) {
		body, err := c.accounts.styleFile(ctx, s, slot.Body)
		return slot.Theme, string(body[max(0, min(slot.CSSAt, len(body))):]), err
	}
	found.Style = c.accounts.describeStyle(s)
	if found.LightTheme, found.LightCSS, err = source(s.Light); err == nil && s.Dark != nil {
		found.DarkTheme, found.DarkCSS, err = source(*s.Dark)
	}
	return found, err
}

// StyleFile returns a body or an image of a style, for an operator.
func (c *Caller) StyleFile(ctx context.Context, name string, file style.File) ([]byte, error) {
	s, err := c.findStyle(ctx, name)
	if err != nil {
		return nil, err
	}
	if !s.serves(file, c.accounts.dir.Now()) {
		return nil, noStyleFile(file)
	}
	return c.accounts.styleFile(ctx, s, file)
}

// compile returns a record's slots and images, with the files that they bring.
func (d StyleDraft) compile() (made styleRecord, files map[style.File][]byte, err error) {
	files, made.Images = map[style.File][]byte{}, []styleImage{}
	slot := func(name string, from style.Slot) (slotRecord, error) {
		body, err := from.Body(name)
		record := slotRecord{Body: style.FileOf(body, ".css"), Theme: from.Theme}
		if files[record.Body] = body; from.Theme != (style.Theme{}) {
			record.CSSAt = len(body) - len(strings.TrimPrefix(from.CSS, "\ufeff"))
		}
		return record, err
	}
	made.Light, err = slot("light", style.Slot{Theme: d.LightTheme, CSS: d.LightCSS})
	if dark := (style.Slot{Theme: d.DarkTheme, CSS: d.DarkCSS}); err == nil && dark != (style.Slot{}) {
		made.Dark = new(slotRecord)
		*made.Dark, err = slot("dark", dark)
	}
	if err == nil && len(d.Images) > style.MaxImages {
		err = repo.Errorf(repo.ErrTooLarge, "A style may have %d images, not %d.", style.MaxImages, len(d.Images))
	}
	for _, name := range slices.Sorted(maps.Keys(d.Images)) {
		image := d.Images[name]
		switch {
		case err != nil:
			return made, nil, err
		case !style.ValidImageName(name):
			err = repo.Errorf(repo.ErrInvalid, "%.80q is no name for an image. Use up to 63 letters, digits, - and _, as in logo.", name)
		case image.File == "" || image.Content != nil:
			image.File, err = style.Image(name, image.Content)
			files[image.File] = image.Content
		}
		made.Images = append(made.Images, styleImage{name, image.File})
	}
	return made, files, err
}

// PreviewStyle checks a draft as saving would, and returns its bodies, for an operator.
func (c *Caller) PreviewStyle(draft StyleDraft) (light, dark string, err error) {
	if err := c.MustOperate(); err != nil {
		return "", "", err
	}
	made, files, err := draft.compile()
	return string(files[made.Light.Body]), string(files[made.darkSlot().Body]), err
}

// SaveStyle creates or replaces a style of this cell, for an operator. A new one
// takes the place, for this cell's tenants, of other cells' styles with its name.
func (c *Caller) SaveStyle(ctx context.Context, name string, draft StyleDraft) (saved Style, err error) {
	if err := cmp.Or(c.MustOperate(), repo.CheckName("style", name)); err != nil {
		return saved, err
	}
	made, files, err := draft.compile()
	if err != nil {
		return saved, err
	}
	a, id := c.accounts, newID()
	var namesakes []heldStyle
	if c.records.styles.find(name) == nil {
		namesakes = slices.DeleteFunc(a.stylesElsewhere(ctx), func(s heldStyle) bool { return s.Name != name })
	}
	if len(namesakes) > 0 && draft.Revision != nil { // they mean that one, or do not know of it
		return saved, keptElsewhere(namesakes[0])
	}
	err = c.change(ctx, "Save the style "+name, (*Caller).MustOperate, func(e *edit) error {
		old := cmp.Or(e.styles.find(name), &styleRecord{ID: id, Name: name, Images: []styleImage{}})
		next, err := old.replacedBy(made, draft, files)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(next, old) {
			next.Revision++
			e.putStyles(a.dir.Now(), files, next)
			a.replaceInLooks(e, namesakes, next.ID)
		}
		saved = a.describeStyle(heldStyle{styleRecord: next})
		return nil
	})
	return saved, err
}

func (s *styleRecord) replacedBy(made styleRecord, draft StyleDraft, files map[style.File][]byte) (*styleRecord, error) {
	switch given := draft.Revision; {
	case given != nil && *given == 0 && s.Revision != 0:
		return nil, repo.Errorf(repo.ErrExists, "There is a style %q already. Choose another name.", s.Name)
	case given != nil && *given != s.Revision:
		return nil, repo.Errorf(repo.ErrStale, "The style %q is at revision %d, not %d: somebody has changed it. Read it again.", s.Name, s.Revision, *given)
	case len(s.Retired) > maxRetired:
		return nil, repo.Errorf(repo.ErrTooLarge, "The style %q has replaced over %d files in a day. Wait, or save it under another name.", s.Name, maxRetired)
	}
	next := *s
	if next.Light, next.Dark = made.Light, made.Dark; draft.Images != nil {
		next.Images = made.Images
	}
	for _, image := range next.Images {
		if _, brought := files[image.File]; !brought && (!slices.Contains(s.kept(), image.File) || strings.HasSuffix(string(image.File), ".css")) {
			return nil, repo.Errorf(repo.ErrInvalid, "The style has no image file %.80q. Send the image %q as content_base64.", image.File, image.Name)
		}
	}
	return &next, nil
}

func keptElsewhere(s heldStyle) error {
	return repo.Errorf(repo.ErrConflict, "The style %q is kept by the cell %s. Change it there.", s.Name, s.cell.Name)
}

// changeStyle edits a copy of the record of one of this cell's styles.
func (c *Caller) changeStyle(ctx context.Context, name, message string, decide func(*edit, *styleRecord) error) (changed Style, err error) {
	s, err := c.findStyle(ctx, name)
	if err != nil {
		return changed, err
	}
	if s.cell != nil {
		return changed, keptElsewhere(s)
	}
	err = c.change(ctx, message, (*Caller).MustOperate, func(e *edit) error {
		old := e.styles.find(name)
		if old == nil {
			return repo.Errorf(repo.ErrNotFound, "The style %q has just been renamed or deleted.", name)
		}
		next := *old
		next.Revision++
		changed = c.accounts.describeStyle(heldStyle{styleRecord: old})
		if err := decide(e, &next); err != nil || next.Name == name && !next.Deleted {
			return err
		}
		e.putStyles(c.accounts.dir.Now(), nil, &next)
		changed = c.accounts.describeStyle(heldStyle{styleRecord: &next})
		return nil
	})
	return changed, err
}

// RenameStyle is for an operator. Tenants in every cell keep the style.
func (c *Caller) RenameStyle(ctx context.Context, name, to string) (Style, error) {
	return c.changeStyle(ctx, name, "Rename the style "+name+" to "+to, func(e *edit, s *styleRecord) error {
		if to != name && e.styles.find(to) != nil {
			return repo.Errorf(repo.ErrExists, "There is a style %q already. Choose another name.", to)
		}
		s.Name = to
		return repo.CheckName("style", to)
	})
}

// DeleteStyle removes one that no tenant has, for an operator.
func (c *Caller) DeleteStyle(ctx context.Context, name string) error {
	_, err := c.changeStyle(ctx, name, "Delete the style "+name, func(e *edit, s *styleRecord) error {
		for _, tenant := range e.index().names {
			if t := e.tenants[tenant]; t.here() && slices.Contains(t.Look.chosen(), s.ID) {
				return repo.Errorf(repo.ErrConflict, "The tenant %q has the style %q. Give it another first.", tenant, name)
			}
		}
		if worn := directory.Lookup[struct{}](ctx, c.accounts.Cells(), wornKind, s.ID); len(worn) > 0 {
			return repo.Errorf(repo.ErrConflict, "A tenant of the cell %s has the style %q. Give it another first.", worn[0].Cell.Name, name)
		}
		s.Deleted = true
		return nil
	})
	return err
}
