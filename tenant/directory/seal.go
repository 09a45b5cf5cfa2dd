package directory

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// sealLife is how far apart, either way, the clocks of a seal's writer and reader may be.
const sealLife = 2 * time.Minute

var errBadSeal = errors.New("it was not sealed for this cell with its --cell-secret")

type sealed struct {
	Time  time.Time       `json:"time"`
	Value json.RawMessage `json:"value"`
}

// Trusting reports whether the cells share a secret, and so take each other's word.
func (d *Directory) Trusting() bool { return d.cfg.Secret != "" }

func (d *Directory) sign(purpose string, parts ...string) string {
	mac := hmac.New(sha256.New, []byte(d.cfg.Secret))
	_, _ = fmt.Fprintf(mac, "%s %q", purpose, parts) // a hash takes every write
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Proof is for an entry to carry, to show that a cell has written these parts of it. It is empty without a secret.
func (d *Directory) Proof(kind string, parts ...string) string {
	if !d.Trusting() {
		return ""
	}
	return d.sign(kind, parts...)
}

// Proves checks a Proof. Without a secret, any passes.
func (d *Directory) Proves(proof, kind string, parts ...string) bool {
	return !d.Trusting() || hmac.Equal([]byte(proof), []byte(d.sign(kind, parts...)))
}

// Seal gives this cell's word for a value to one other cell, for one purpose and a short time. It hides nothing.
func (d *Directory) Seal(to Cell, purpose string, value any) (string, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(sealed{time.Now(), encoded})
	text := base64.RawURLEncoding.EncodeToString(data)
	return text + "." + d.sign("seal", to.ID, purpose, text), err
}

// Unseal decodes what another cell has sealed for this one.
func (d *Directory) Unseal(seal, purpose string, into any) error {
	text, signature, _ := strings.Cut(seal, ".")
	if !d.Trusting() || !hmac.Equal([]byte(signature), []byte(d.sign("seal", d.cfg.ClusterID, purpose, text))) {
		return errBadSeal
	}
	var s sealed
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err = errors.Join(err, json.Unmarshal(data, &s)); err != nil {
		return err
	}
	if time.Since(s.Time).Abs() > sealLife {
		return fmt.Errorf("it is old, or the cells' clocks differ by over %s", sealLife)
	}
	return json.Unmarshal(s.Value, into)
}
