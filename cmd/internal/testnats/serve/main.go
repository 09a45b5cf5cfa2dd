// Command serve runs a NATS server for the browser tests. It prints the address, and ends with its input.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/cairnrepo/cairn/cmd/internal/testnats"
)

func main() {
	server, err := testnats.Start(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer server.Stop()
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin) // any end will do
}
