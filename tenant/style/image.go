package style

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for DecodeConfig, as are the other formats
	_ "image/jpeg"
	_ "image/png"
	"io"
	"regexp"
	"strings"

	_ "golang.org/x/image/webp" // likewise
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cairnrepo/cairn/repo"
)

const svgSpace, htmlSpace = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xhtml"

// An image's name is part of a CSS variable's.
var imageName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$`)

var errNoImage = errors.New("it is no PNG, JPEG, GIF, WebP or SVG")

// ValidImageName reports whether an image may be called so.
func ValidImageName(name string) bool { return imageName.MatchString(name) }

// Image checks a picture, and names it after what its bytes are.
func Image(name string, data []byte) (File, error) {
	if len(data) > MaxImage {
		return "", repo.Errorf(repo.ErrTooLarge, "The image %q has %d bytes, and may have %d KiB. Scale it down.", name, len(data), MaxImage>>10)
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		format, err = "svg", checkSVG(data)
	case err != nil:
		err = fmt.Errorf("it is damaged (%w)", err)
	case max(config.Width, config.Height) > maxImageSide:
		return "", repo.Errorf(repo.ErrTooLarge, "The image %q has %d by %d pixels, and may have %d each way. Scale it down.", name, config.Width, config.Height, maxImageSide)
	}
	if err != nil {
		return "", repo.Errorf(repo.ErrInvalid, "The image %q is refused: %v.", name, err)
	}
	return FileOf(data, "."+format), nil
}

func svgDecoder(data []byte) *xml.Decoder {
	plain, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // the decoder finds what is wrong with it
	decoder := xml.NewDecoder(bytes.NewReader(plain))
	decoder.CharsetReader = func(label string, from io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if err != nil || !bytes.Equal(plain, data) || strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return from, err
		}
		return encoding.NewDecoder().Reader(from), nil
	}
	return decoder
}

// checkSVG refuses a drawing that could run script or load from elsewhere, were it opened as a page.
func checkSVG(data []byte) error {
	decoder, begun := svgDecoder(data), false
	for {
		next, err := decoder.Token()
		switch {
		case err != nil && !begun:
			return errNoImage
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("it is damaged (%w)", err)
		}
		switch t := next.(type) {
		case xml.StartElement:
			if !begun && t.Name != (xml.Name{Space: svgSpace, Local: "svg"}) {
				return fmt.Errorf("%w with xmlns=%q", errNoImage, svgSpace)
			}
			begun, err = true, checkElement(decoder, t)
		case xml.Directive:
			if bytes.ContainsRune(t, '[') {
				err = errors.New("its DOCTYPE declares things of its own. Export it as plain SVG")
			}
		case xml.ProcInst:
			if t.Target == "xml-stylesheet" {
				err = errors.New("it loads a style sheet")
			}
		}
		if err != nil {
			return err
		}
	}
}

func checkElement(decoder *xml.Decoder, element xml.StartElement) error {
	tag := strings.ToLower(element.Name.Local)
	if tag == "script" || tag == "foreignobject" || element.Name.Space == htmlSpace {
		return fmt.Errorf("<%.40s> could run script. Export it as plain SVG", element.Name.Local)
	}
	for _, attribute := range element.Attr {
		if attribute.Name.Space == "xmlns" {
			continue
		}
		if err := checkAttribute(strings.ToLower(attribute.Name.Local), attribute.Value, attribute.Name.Space == ""); err != nil {
			return fmt.Errorf("%.40s of <%.40s> %w", attribute.Name.Local, element.Name.Local, err)
		}
	}
	if tag != "style" {
		return nil
	}
	var sheet struct {
		Text     string     `xml:",chardata"`
		Children []xml.Name `xml:",any"`
	}
	if err := decoder.DecodeElement(&sheet, &element); err != nil || len(sheet.Children) > 0 {
		return errors.New("its <style> holds more than CSS")
	}
	if _, err := safeTokens(sheet.Text); err != nil {
		return fmt.Errorf("in its <style>, %w", err)
	}
	return nil
}

var (
	loadingAttribute = regexp.MustCompile(`^(style|fill|stroke|filter|mask|clip-path|cursor|marker(-\w+)?|from|to|by|values)$`)
	activeAttribute  = regexp.MustCompile(`(?i)^\s*(on|(.*:)?href\s*$)`)
)

// checkAttribute passes over what drawing programs keep in namespaces of their own.
func checkAttribute(name, value string, plain bool) error {
	switch {
	case plain && strings.HasPrefix(name, "on"), name == "attributename" && activeAttribute.MatchString(value):
		return errors.New("could run script. Export it as plain SVG")
	case name == "href" && !strings.HasPrefix(value, "#") && !inlineImage.MatchString(value), name == "base":
		return errors.New("points outside the image. Embed what it needs")
	case plain && loadingAttribute.MatchString(name):
		if _, err := safeTokens(value); err != nil {
			return fmt.Errorf("is unsafe, at %w", err)
		}
	}
	return nil
}
