package cluster

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"time"
)

// meshName is in every node's certificate, whatever its address.
const meshName = "mesh.cairn.invalid"

// meshTLS returns a configuration that speaks only to holders of the secret.
// Each node derives the same authority from it, and issues itself a certificate.
func meshTLS(secret []byte, clusterID string) (*tls.Config, error) {
	seed, err := hkdf.Key(sha256.New, secret, []byte(clusterID), "cairn mesh authority", ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	authorityKey := ed25519.NewKeyFromSeed(seed)
	authority := &x509.Certificate{
		Subject:  pkix.Name{CommonName: "Cairn mesh authority"},
		KeyUsage: x509.KeyUsageCertSign,
		IsCA:     true, BasicConstraintsValid: true,
	}
	if authority, err = issue(authority, authorityKey, authority, authorityKey); err != nil {
		return nil, err
	}

	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	leaf, err := issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "Cairn node"},
		DNSNames:    []string{meshName},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, key, authority, authorityKey)
	if err != nil {
		return nil, err
	}

	pool := x509.NewCertPool()
	pool.AddCert(authority)
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: [][]byte{leaf.Raw}, PrivateKey: key}},
		ServerName:   meshName,
		RootCAs:      pool,
		ClientCAs:    pool,
		ClientAuth:   tls.RequireAndVerifyClientCert,
	}, nil
}

// issue signs a certificate that is valid at any date, since clocks may differ
// and the secret is the only thing that it vouches for.
func issue(template *x509.Certificate, key ed25519.PrivateKey, issuer *x509.Certificate, issuerKey ed25519.PrivateKey) (*x509.Certificate, error) {
	template.NotBefore = time.Unix(0, 0)
	template.NotAfter = time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), issuerKey)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}
