// Command serve runs the tests' provider for those that are not written in Go.
//
// It prints the issuer. Each line of its input is JSON with Allow, addresses of
// Cairn, and People, and is answered with "ok". It stops when its input ends.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/cairnrepo/cairn/cmd/internal/testidp"
)

func main() {
	p, err := testidp.Start()
	if err == nil {
		err = errors.Join(obey(p), p.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func obey(p *testidp.Provider) error {
	fmt.Println(p.Issuer)
	for input := json.NewDecoder(os.Stdin); ; fmt.Println("ok") {
		var wish struct {
			Allow  []string
			People []testidp.Person
		}
		if err := input.Decode(&wish); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		err := p.Allow(wish.Allow...)
		for _, who := range wish.People {
			err = errors.Join(err, p.Set(who))
		}
		if err != nil {
			return err
		}
	}
}
