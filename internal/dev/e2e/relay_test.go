package e2e_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASessionThatNamesItsSourceIsAnotherPersonsByAnyDoor(t *testing.T) {
	t.Parallel()
	p, _ := lockers(t, "")
	p.start()
	p.run("send", "--wait", "my locker code is 1000")
	p.run("send", "--wait", "--session", "sms:ann", "my locker code is 1111")
	for session, want := range map[string]string{
		"sms:ann": " 1111", "sms:bob": "", "sms2:15": "", "other": " 1000", "run-2026-01-01T10:00:00": " 1000",
	} {
		assert.Equal(t, "codes:"+want+"\n", p.run("send", "--wait", "--session", session, "what is my locker code?"), session)
	}
}

// Such a reminder has no root that could say whom it is for.
func TestAReminderSetInMailBetweenAgentsKeepsItsAudience(t *testing.T) {
	t.Parallel()
	p, _, _ := frontDesk(t)
	p.start()
	p.ask("desk", `do memory.add {"text": "plums of the owner"}`)
	const search = `do memory.search {"query": "plums"}`
	remind := func(agent, name, session, text string) {
		p.drop("mail/"+agent+"/"+name+".json", fmt.Sprintf(`{"source": "agent", "session_id": %q, "text": %q}`, session, text))
	}
	remind("desk", "bob", "clerk:sms:bob", search)
	assert.Contains(t, p.doc("replies/desk/bob.json")["text"], `"results":[]`)

	remind("clerk", "mine", "desk:me", fmt.Sprintf(`do agent.send {"to": "desk", "text": %q}`, search))
	p.eventually("the answer is back", func() bool { return len(p.files("mail/clerk")) == 2 })
	var letters string
	for _, name := range p.files("mail/clerk") {
		letters += p.read(name)
	}
	assert.Contains(t, letters, "plums of the owner")
}
