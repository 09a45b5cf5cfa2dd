package web

import (
	"bytes"
	"embed"
	"encoding/json"
	"net/http"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed openapi/*.yaml
var openAPISources embed.FS

// openAPIJSON joins the document's parts. They are read as the items of one
// list, so that each can use the anchors of those before it.
var openAPIJSON = sync.OnceValues(func() ([]byte, error) {
	files, _ := openAPISources.ReadDir("openapi") // embedded files are always there
	var list []byte
	for _, file := range files {
		source, _ := openAPISources.ReadFile("openapi/" + file.Name())
		list = append(append(list, "\n- "...), bytes.ReplaceAll(source, []byte("\n"), []byte("\n  "))...)
	}
	var parts []object
	if err := yaml.Unmarshal(list, &parts); err != nil {
		return nil, err
	}
	document := object{}
	for _, part := range parts {
		overlay(document, part)
	}
	return json.Marshal(document)
})

// overlay adds a part's members at any depth, and its items to the lists that are there.
func overlay(onto, part object) {
	for key, value := range part {
		switch old := onto[key].(type) {
		case object:
			overlay(old, value.(object))
		case []any:
			onto[key] = append(old, value.([]any)...)
		default:
			onto[key] = value
		}
	}
}

func openAPI(r *request) error {
	document, err := openAPIJSON()
	if err != nil {
		return err
	}
	return r.JSONBlob(http.StatusOK, document)
}
