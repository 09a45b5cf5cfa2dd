package wire

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/object"
)

func all(string) bool { return true }

var sample = Listing{Head: "refs/heads/期日", Refs: []Ref{
	{Name: "refs/heads/master", ID: object.EmptyBlob}, {Name: "refs/heads/期日", ID: object.EmptyBlob}, {Name: "refs/tags/v1", ID: object.EmptyTree},
}}

func TestOfferIsWhatWasAdvertised(t *testing.T) {
	offer, err := ReadOffer(bytes.NewReader(sample.Advertise(UploadPack)), all)
	require.NoError(t, err)
	require.Equal(t, sample, offer.Listing)
	require.Equal(t, 2, bytes.Count(offer.Request(), []byte("want ")), "each id is asked for once")

	silent := bytes.Replace(sample.Advertise(UploadPack), []byte("symref="), []byte("ignore="), 1)
	offer, err = ReadOffer(bytes.NewReader(silent), all)
	require.NoError(t, err)
	require.Equal(t, "refs/heads/master", offer.Head)
}

func TestACutAnswerIsNeverACleanEnd(t *testing.T) {
	offer, pack := Offer{abilities: []string{"side-band-64k"}}, bytes.Repeat([]byte("x"), 2*maxPacket)
	answer := append(appendBand(appendBand(appendLine(nil, "NAK"), progressBand, []byte("50%")), dataBand, pack), flush...)
	read := func(answer []byte) ([]byte, error) {
		r, err := offer.Pack(bytes.NewReader(answer))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(r)
	}
	got, err := read(answer)
	require.NoError(t, err)
	require.Equal(t, pack, got)
	for _, end := range []int{0, 8, 16, 20, 16 + maxPacket, len(answer) - 4, len(answer) - 1} {
		_, err := read(answer[:end])
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, end)
	}
}

func FuzzRequests(f *testing.F) {
	zero, id := object.ID{}.String(), object.EmptyBlob.String()
	f.Add(append(appendLine(nil, zero+" "+id+" refs/heads/main\x00report-status atomic"), flush...), "two\nlines")
	f.Add([]byte("0014command=ls-refs\n00010009peel\n0000"), "")
	f.Add(sample.Advertise(UploadPack), strings.Repeat("é", maxPacket))
	f.Fuzz(func(t *testing.T, request []byte, reason string) {
		_, _ = ReadOffer(bytes.NewReader(request), all)
		if query, _ := ParseRefQuery(request); query != nil {
			require.NoError(t, (&reader{from: bytes.NewReader(query.Answer(sample))}).lines(func(string) error { return nil }))
		}
		push, err := ReadPush(bytes.NewReader(request))
		if err != nil {
			return
		}
		push.report, push.sideBand = true, false
		lines := 0
		report := push.Report(func(int) string { return reason })
		require.NoError(t, (&reader{from: bytes.NewReader(report)}).lines(func(string) error { lines++; return nil }))
		require.Equal(t, 1+len(push.Commands), lines)
	})
}

func TestOnlyAPlainCloneWantsAll(t *testing.T) {
	want := append(appendLine(nil, "want 1 thin-pack deepen-since filter"), flush...)
	require.True(t, WantsAll(appendLine(want, "done")))
	for _, line := range []string{"have 2", "deepen 1", "filter blob:none"} {
		require.False(t, WantsAll(appendLine(appendLine(want, line), "done")), line)
	}
}
