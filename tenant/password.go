package tenant

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/repo"
)

const (
	minPassword = 8
	maxPassword = 1024
	costFormat  = "m=%d,t=%d,p=%d"
)

// cost is argon2id's memory in KiB, passes and lanes.
type cost struct {
	memory, passes uint32
	lanes          uint8
}

var presentCost = cost{19 << 10, 2, 1}

// hashing bounds the memory that a flood of sign-ins can take.
var hashing = make(chan struct{}, 2)

// derive returns a password's hash as a PHC string.
func derive(ctx context.Context, password string, salt []byte, c cost) (string, error) {
	select {
	case hashing <- struct{}{}:
		defer func() { <-hashing }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	// Keyboards differ in how they send an accent.
	key := argon2.IDKey([]byte(norm.NFC.String(password)), salt, c.passes, c.memory, c.lanes, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s", argon2.Version, c.memory, c.passes, c.lanes, encode(salt), encode(key)), nil
}

func hashPassword(ctx context.Context, password string) (string, error) {
	if utf8.RuneCountInString(password) < minPassword || len(password) > maxPassword {
		return "", repo.Errorf(repo.ErrInvalid, "A password needs at least %d characters, and at most %d bytes.", minPassword, maxPassword)
	}
	return derive(ctx, password, []byte(rand.Text()), presentCost)
}

// passwordMatches takes as long for a missing hash as for a wrong password.
func passwordMatches(ctx context.Context, hash, password string) (bool, error) {
	c, salt := presentCost, []byte{}
	if parts := strings.Split(hash, "$"); len(parts) == 6 {
		var saltErr error
		salt, saltErr = base64.RawStdEncoding.DecodeString(parts[4])
		if _, err := fmt.Sscanf(parts[3], costFormat, &c.memory, &c.passes, &c.lanes); err != nil || saltErr != nil {
			return false, fmt.Errorf("%w: a password hash", repo.ErrDamaged)
		}
	}
	derived, err := derive(ctx, password, salt, c)
	return err == nil && subtle.ConstantTimeCompare([]byte(derived), []byte(hash)) == 1, err
}

// hashSecret is for tokens, sessions and invitations, which are too long to guess and need no slow hash.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (u *userRecord) setPassword(hash string) {
	u.Password, u.Generation, u.Invitations = hash, u.Generation+1, nil
}

// ChangePassword sets a password and ends the user's sessions. One's own needs
// the current one, if there is one; an operator sets another's without.
func (c *Caller) ChangePassword(ctx context.Context, name, current, password, address string) error {
	u, err := c.record(name)
	if err = cmp.Or(err, c.mustOutlast(name, time.Time{})); err != nil {
		return err
	}
	own := name == c.user.Name
	if own && u.Password == "" && u.Identity != (Identity{}) { // it would outlast their leaving the provider
		return repo.Errorf(ErrForbidden, "You sign on through a provider, so only an operator can give you a password.")
	}
	if own && u.Password != "" {
		if ok, err := c.accounts.tryPassword(ctx, name, u.Password, current, address); err != nil {
			return err
		} else if !ok {
			return repo.Errorf(ErrForbidden, "The current password is wrong. Type it again, or ask an operator for a reset link.")
		}
	}
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return err
	}
	return c.changeUser(ctx, name, "Set the password of "+name, func(_ *edit, u *userRecord) error {
		u.setPassword(hash)
		return nil
	})
}
