package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// ask prompts on a terminal, and otherwise takes the next line of stdin.
func (a *app) ask(what string, secret bool) (string, error) {
	read, fd := a.readLine, int(os.Stdin.Fd())
	if interactive() {
		fmt.Fprint(os.Stderr, printable(what)+": ")
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(fd, state) }() // an interrupt must not leave the echo off
		if secret {
			defer fmt.Fprintln(os.Stderr)
			read = func() (string, error) {
				typed, err := term.ReadPassword(fd)
				return string(typed), err
			}
		}
	}
	var answer string
	err := a.interruptibly(func() (err error) {
		answer, err = read()
		return err
	})
	if errors.Is(err, io.EOF) {
		return "", usage("%s: nothing was given on standard input.", what)
	} else if err != nil {
		return "", err
	}
	return answer, nil
}

func (a *app) readLine() (string, error) {
	if a.stdin == nil && interactive() {
		a.stdin = bufio.NewReader(os.Stdin)
	} else if a.stdin == nil {
		a.stdin = bufio.NewReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)))
	}
	line, err := a.stdin.ReadString('\n')
	if line != "" {
		err = nil
	}
	return strings.TrimRight(line, "\r\n"), err
}

// interruptibly waits for a read of stdin, which no context can end.
func (a *app) interruptibly(read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	select {
	case err := <-done:
		return err
	case <-a.ctx.Done():
		return a.ctx.Err()
	}
}

// askNewPassword has a typed password repeated.
func (a *app) askNewPassword() (string, error) {
	password, err := a.ask("New password", true)
	if err != nil || !interactive() {
		return password, err
	}
	again, err := a.ask("Once more", true)
	if err == nil && again != password {
		err = usage("The passwords differ. Nothing was changed.")
	}
	return password, err
}
