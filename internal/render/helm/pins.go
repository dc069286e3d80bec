package helm

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/render/gotemplate"
)

// pins stand in for the template functions that give another result each time,
// or take long to. Equal deployments render equal text, and the next one gets
// another result from every call.
type pins struct {
	// deployment counts from 0.
	deployment int
	random     *rand.Rand
}

// seed starts a template's own sequence, which no other template can shift.
func (p *pins) seed(template string) {
	p.random = rand.New(rand.NewChaCha8(sha256.Sum256([]byte(template))))
}

func (p *pins) intN(n int) int {
	tracing.chance = true
	return (p.random.IntN(n) + p.deployment) % n
}

func (p *pins) text(alphabet string, length int) string {
	out := make([]byte, max(length, 0))
	for i := range out {
		out[i] = alphabet[p.intN(len(alphabet))]
	}
	return string(out)
}

// now differs in every field from one deployment to the next.
func (p *pins) now() time.Time {
	tracing.chance = true
	n := p.deployment
	return time.Date(2026+n, time.Month(1+n), 2+n, 3+n, 4+n, 5+n, 123456789*(1+n), time.UTC)
}

// moment is the time that sprig's date functions take their argument for.
func (p *pins) moment(date any) time.Time {
	switch d := date.(type) {
	case time.Time:
		return d
	case int:
		return time.Unix(int64(d), 0)
	case int32:
		return time.Unix(int64(d), 0)
	case int64:
		return time.Unix(d, 0)
	}
	return p.now()
}

// certificate has the fields of sprig's.
type certificate struct{ Cert, Key string }

const (
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	letters   = lowerCase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
	hexDigits = digits + "abcdef"
)

func (p *pins) pem(label string) string {
	return fmt.Sprintf("-----BEGIN %s-----\n%s\n-----END %[1]s-----\n", label, p.text(letters, 64))
}

func (p *pins) funcs() template.FuncMap {
	p.seed("")
	original := sprig.GenericFuncMap()
	inZone := original["dateInZone"].(func(string, any, string) string)
	round := original["durationRound"].(func(any) string)
	dateInZone := func(layout string, date any, zone string) string { return inZone(layout, p.moment(date), zone) }
	bcrypt := func(string) string { return "$2a$10$" + p.text(letters, 53) }
	funcs := template.FuncMap{
		"randAlphaNum": func(n int) string { return p.text(letters+digits, n) },
		"randAlpha":    func(n int) string { return p.text(letters, n) },
		"randAscii":    func(n int) string { return p.text(letters+digits, n) },
		"randNumeric":  func(n int) string { return p.text(digits, n) },
		"randBytes":    func(n int) string { return base64.StdEncoding.EncodeToString([]byte(p.text(letters, n))) },
		"randInt":      func(low, high int) int { return low + p.intN(high-low) },
		"shuffle": func(s string) string {
			runes := []rune(s)
			cut := p.intN(max(len(runes), 1))
			return string(runes[cut:]) + string(runes[:cut])
		},
		"uuidv4": func() string {
			h := p.text(hexDigits, 30)
			return fmt.Sprintf("%s-%s-4%s-8%s-%s", h[:8], h[8:12], h[12:15], h[15:18], h[18:])
		},

		"now":            p.now,
		"ago":            func(date any) string { return p.now().Sub(p.moment(date)).Round(time.Second).String() },
		"date":           func(layout string, date any) string { return dateInZone(layout, date, "UTC") },
		"dateInZone":     dateInZone,
		"date_in_zone":   dateInZone,
		"htmlDate":       func(date any) string { return dateInZone(time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return dateInZone(time.DateOnly, date, zone) },
		"durationRound": func(duration any) string {
			if since, ok := duration.(time.Time); ok {
				duration = int64(p.now().Sub(since))
			}
			return round(duration)
		},

		"bcrypt":        bcrypt,
		"htpasswd":      func(user, password string) string { return user + ":" + bcrypt(password) },
		"genPrivateKey": func(string) string { return p.pem("PRIVATE KEY") },
		"encryptAES":    p.encryptAES,

		// Go ranges over a map in a random order.
		"keys": gotemplate.SortedKeys,
		"values": func(dict map[string]any) []any {
			return collect.Map(gotemplate.SortedKeys(dict), func(key string) any { return dict[key] })
		},
	}
	for _, name := range []string{
		"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey", "buildCustomCert",
	} {
		funcs[name] = func(...any) certificate { return certificate{p.pem("CERTIFICATE"), p.pem("PRIVATE KEY")} }
	}
	for _, name := range []string{"set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite", "sortAlpha"} {
		funcs[name] = mutator(reflect.ValueOf(original[name])).Interface()
	}
	return funcs
}

// encryptAES writes what decryptAES reads, with a pinned initialisation vector.
func (p *pins) encryptAES(password, plain string) (string, error) {
	key := make([]byte, 32)
	copy(key, password)
	block, err := aes.NewCipher(key)
	if err != nil || plain == "" {
		return "", err
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	out := append([]byte(p.text(letters, aes.BlockSize)+plain), slices.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, out[:aes.BlockSize]).CryptBlocks(out[aes.BlockSize:], out[aes.BlockSize:])
	return base64.StdEncoding.EncodeToString(out), nil
}
