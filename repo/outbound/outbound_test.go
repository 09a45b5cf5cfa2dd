package outbound

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// This test opens no connection.
func TestRule(t *testing.T) {
	for _, text := range strings.Fields(`127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1
		100.64.0.1 192.0.0.8 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1
		64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::1 2001::1 2001:db8::1%x`) {
		assert.False(t, Guard{}.Allows(netip.MustParseAddr(text)), text)
	}
	for _, text := range strings.Fields(`11.0.0.1 172.32.0.1 100.128.0.1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2600::1`) {
		assert.True(t, Guard{}.Allows(netip.MustParseAddr(text)), text)
	}
	assert.False(t, Guard{}.Allows(netip.Addr{}))

	g, err := NewGuard([]string{"10.1.0.0/16", " fd00::7", "Git.Example"})
	require.NoError(t, err)
	for text, want := range map[string]bool{"10.1.2.3": true, "::ffff:10.1.2.3": true, "10.2.0.1": false, "fd00::7": true, "fd00::8": false} {
		assert.Equal(t, want, g.Allows(netip.MustParseAddr(text)), text)
	}
	assert.True(t, g.allowsHost("git.EXAMPLE."))
	assert.False(t, g.allowsHost("other.git.example"))
	for _, text := range []string{"", "10.0.0.0/33", "10.0.0", "git.example:3000", "https://git.example", "*.example"} {
		_, err := NewGuard([]string{text})
		assert.Error(t, err, text)
	}
}

func TestDialJudgesWhatANameResolvesTo(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for allowed, reachable := range map[string][]bool{"git.example": {false, false}, "127.0.0.1": {true, true}, "localhost": {false, true}} {
		g, err := NewGuard([]string{allowed})
		require.NoError(t, err)
		for i, host := range []string{"127.0.0.1", "localhost"} {
			assert.Equal(t, !reachable[i], g.Refuses(t.Context(), host))
			conn, err := g.Dial(t.Context(), "tcp4", net.JoinHostPort(host, port))
			if !reachable[i] {
				assert.ErrorIs(t, err, ErrPrivate)
			} else if assert.NoError(t, err) {
				assert.NoError(t, conn.Close())
			}
		}
	}
}
