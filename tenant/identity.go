package tenant

// Identity is a person as an OpenID provider knows them. Nothing else ties a sign-on to a user.
type Identity struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
}
