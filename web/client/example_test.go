package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cairnrepo/cairn/web/client"
)

// A file is read, changed and saved. A second save from the same version is refused.
func Example() {
	ctx := context.Background()
	c, err := client.New(address, client.Options{Token: token})
	if err != nil {
		log.Fatal(err)
	}
	loans := c.Repo("default", "loans")
	if _, err := loans.Create(ctx); err != nil {
		log.Fatal(err)
	}
	if _, err := loans.Write(ctx, "rules/rate.drl", []byte("rate 4"), "", "Add the rate"); err != nil {
		log.Fatal(err)
	}

	content, version, err := loans.Read(ctx, "rules/rate.drl")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := loans.Write(ctx, "rules/rate.drl", append(content, ".5"...), version, "Raise the rate"); err != nil {
		log.Fatal(err)
	}
	_, err = loans.Write(ctx, "rules/rate.drl", []byte("rate 3"), version, "Lower the rate")
	if client.Code(err) == client.VersionMismatch {
		fmt.Println("Someone saved in between.")
	}

	for revision, err := range loans.History(ctx, "rules/rate.drl") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(revision.Change, revision.Author, revision.Message)
	}
	// Output:
	// Someone saved in between.
	// update admin Raise the rate
	// create admin Add the rate
}
