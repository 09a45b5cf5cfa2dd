package testidp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"time"

	"golang.org/x/oauth2"
)

// scriptCallback is where Tokens pretends to be. Nothing is ever sent there.
const scriptCallback = "http://localhost/script"

// Person is an account at the provider. Login decides the subject.
type Person struct {
	Login string
	// Handle is the claim preferred_username. It defaults to Login.
	Handle, Name, Email string
	Groups              []string
}

// NewBrowser returns a client that keeps cookies and follows no redirect.
func NewBrowser() *http.Client {
	jar, _ := cookiejar.New(nil) // it cannot fail
	return &http.Client{Jar: jar, Timeout: time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func (p *Provider) call(as *http.Client, method, path string, body object) error {
	data, _ := json.Marshal(body) // plain values
	request, err := http.NewRequest(method, p.front.URL+"/api/"+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := as.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s at the provider: %s %s", method, path, response.Status, answer)
	}
	return nil
}

// Set adds a person, or changes them.
func (p *Provider) Set(who Person) error {
	account := object{
		"username": who.Login, "password": Password, "enabled": true, "scope": []string{"openid", "g_profile"},
		"handle": cmp.Or(who.Handle, who.Login), "name": who.Name, "email": who.Email, "groups": append([]string{}, who.Groups...),
	}
	if p.call(p.admin, http.MethodPut, "user/"+who.Login, account) == nil {
		return nil
	}
	return p.call(p.admin, http.MethodPost, "user/", account)
}

// Follow asks for an address, and returns the one that it redirects to.
func Follow(browser *http.Client, address string) (*url.URL, error) {
	response, err := browser.Get(address)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	next, err := response.Location()
	if err != nil {
		body, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("GET %s: %s %s", address, response.Status, body)
	}
	return next, nil
}

// Authorize does what a person does on the provider's page, and returns the address that they are sent back to.
func (p *Provider) Authorize(request *url.URL, login string) (*url.URL, error) {
	browser := NewBrowser()
	if err := p.call(browser, http.MethodPost, "auth/", object{"username": login, "password": Password}); err != nil {
		return nil, err
	}
	if err := p.call(browser, http.MethodPut, "auth/grant/"+request.Query().Get("client_id"), object{"scope": "openid"}); err != nil {
		return nil, err
	}
	return Follow(browser, request.String()+"&g_continue")
}

// SignOn takes a browser through a whole sign-on at Cairn's address, and returns the page that it ends on.
func (p *Provider) SignOn(browser *http.Client, base, login string) (*url.URL, error) {
	at, err := Follow(browser, base+"/sso/start")
	if err == nil {
		at, err = p.Authorize(at, login)
	}
	if err != nil {
		return nil, err
	}
	return Follow(browser, at.String())
}

// Tokens gets a person's tokens as a script would. The ID token is for the client, and the access token has the audience openid.
func (p *Provider) Tokens(client, login string) (id, access string, err error) {
	verifier := oauth2.GenerateVerifier()
	config := oauth2.Config{
		ClientID: client, ClientSecret: ClientSecret, RedirectURL: scriptCallback, Scopes: []string{"openid"},
		Endpoint: oauth2.Endpoint{AuthURL: p.Issuer + "/auth", TokenURL: p.Issuer + "/token", AuthStyle: oauth2.AuthStyleInHeader},
	}
	at, err := url.Parse(config.AuthCodeURL(rand.Text(), oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("nonce", rand.Text())))
	if err == nil {
		at, err = p.Authorize(at, login)
	}
	if err != nil {
		return "", "", err
	}
	granted, err := config.Exchange(context.Background(), at.Query().Get("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		return "", "", fmt.Errorf("after %s: %w", at, err)
	}
	id, _ = granted.Extra("id_token").(string)
	return id, granted.AccessToken, nil
}
