package client

import (
	"context"
	"net/http"
)

// Style is a look that tenants can wear. Its themes and CSS are given only by Client.Style.
type Style struct {
	Name      string `json:"name"`
	Cell      string `json:"cell"`
	Revision  uint64 `json:"revision"`
	LightHash string `json:"light_hash"`
	DarkHash  string `json:"dark_hash"`
	// Images has each one's file under its name.
	Images     map[string]string `json:"images"`
	LightTheme map[string]string `json:"light_theme,omitempty"`
	LightCSS   string            `json:"light_css,omitempty"`
	DarkTheme  map[string]string `json:"dark_theme,omitempty"`
	DarkCSS    string            `json:"dark_css,omitempty"`
}

// to makes a call go to the cell that keeps the style.
func (s Style) to(method string) call {
	k := to(method, "styles", s.Name)
	if s.Cell != "" {
		k.header = http.Header{"Cairn-Cell": {s.Cell}}
	}
	return k
}

// Styles lists those of all cells, for an operator.
func (c *Client) Styles(ctx context.Context) ([]Style, error) {
	return list[Style](ctx, c, to(http.MethodGet, "styles"), "styles")
}

// Style looks one up by name.
func (c *Client) Style(ctx context.Context, name string) (Style, error) {
	return fetch[Style](ctx, c, to(http.MethodGet, "styles", name))
}

// SaveStyle replaces the revision that a style has, or creates it if that is 0. It adds images, by name, to the style's own.
func (c *Client) SaveStyle(ctx context.Context, s Style, added map[string][]byte) (Style, error) {
	if err := checkText(s.LightCSS, s.DarkCSS); err != nil {
		return s, err
	}
	images := object{}
	for name, file := range s.Images {
		images[name] = object{"file": file}
	}
	for name, data := range added {
		images[name] = object{"content_base64": data}
	}
	return fetch[Style](ctx, c, s.to(http.MethodPut).with(object{
		"light_theme": s.LightTheme, "light_css": s.LightCSS, "dark_theme": s.DarkTheme, "dark_css": s.DarkCSS, "images": images, "revision": s.Revision,
	}))
}

// RenameStyle leaves its tenants with it.
func (c *Client) RenameStyle(ctx context.Context, s Style, name string) (Style, error) {
	return fetch[Style](ctx, c, s.to(http.MethodPatch).with(object{"name": name}))
}

// DeleteStyle removes one that no tenant has.
func (c *Client) DeleteStyle(ctx context.Context, s Style) error {
	return c.run(ctx, s.to(http.MethodDelete))
}
