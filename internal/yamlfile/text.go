// Package yamlfile turns a user's file into text, and YAML into typed values. Its errors are one
// line that starts with the file and line at fault.
//
// Scalars mean what they mean to Kubernetes, which reads YAML 1.1: an unquoted yes is true.
package yamlfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the size of the largest file that ReadText accepts.
const MaxBytes int64 = 2 << 30

// ReadText returns a file's content as UTF-8 with LF line ends. The file may be UTF-8, or UTF-16
// with a byte order mark, and may be a pipe. Errors are of type *Error.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, unreadable(path, err)
	}
	if info.IsDir() {
		return nil, Errorf(path, 1, "expected a file, found a folder")
	}
	tooLarge := Errorf(path, 1, "the file is over the limit of %d GiB", MaxBytes>>30)
	if info.Size() > MaxBytes {
		return nil, tooLarge
	}

	limited := &io.LimitedReader{R: file, N: MaxBytes + 1}
	decoded := bufio.NewReader(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	// Most binary files give themselves away at once, which spares reading the rest.
	head, err := decoded.Peek(decoded.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, unreadable(path, err)
	}
	if before, _, ok := bytes.Cut(head, []byte{0}); ok {
		return nil, notText(path, before)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buffer.ReadFrom(decoded); err != nil {
		return nil, unreadable(path, err)
	}
	if limited.N == 0 {
		return nil, tooLarge
	}

	text := buffer.Bytes()
	if at := firstBadByte(text); at >= 0 {
		return nil, notText(path, text[:at])
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	return text, nil
}

// firstBadByte returns the offset of the first NUL or invalid UTF-8, or -1.
func firstBadByte(text []byte) int {
	if utf8.Valid(text) {
		return bytes.IndexByte(text, 0)
	}
	return bytes.IndexRune(text, utf8.RuneError)
}

func notText(path string, before []byte) error {
	return Errorf(path, LineAfter(before),
		"expected text (UTF-8, or UTF-16 with a byte order mark), found binary data")
}

// LineAfter returns the number of the line on which the start of a text ends.
func LineAfter(start []byte) int {
	return 1 + bytes.Count(start, []byte("\n"))
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{Path: path, Err: err}
}
