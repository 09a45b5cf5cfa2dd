package web

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"sync"

	"go.yaml.in/yaml/v3"
)

func ready(r *request) error {
	if err := r.Accounts.Ready(r.ctx); err != nil {
		return err
	}
	return r.String(http.StatusOK, "ready\n")
}

func listNodes(r *request) error {
	nodes, err := r.Cluster.Nodes()
	if r.caller.MustOperate() != nil {
		for i := range nodes {
			nodes[i].URL, nodes[i].Version = "", ""
		}
	}
	return r.answer(http.StatusOK, object{"nodes": nodes}, err)
}

//go:embed openapi.yaml
var openAPISource []byte

var openAPIJSON = sync.OnceValues(func() ([]byte, error) {
	var document any
	if err := yaml.Unmarshal(openAPISource, &document); err != nil {
		return nil, err
	}
	return json.Marshal(document)
})

func openAPI(r *request) error {
	document, err := openAPIJSON()
	if err != nil {
		return err
	}
	return r.JSONBlob(http.StatusOK, document)
}
