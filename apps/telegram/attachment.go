package telegram

// present is true of a field that is there, whatever it holds.
type present bool

func (p *present) UnmarshalJSON(value []byte) error {
	*p = string(value) != "null"
	return nil
}

// An attachment is what a person can send besides text.
type attachment struct {
	Animation, Audio, Checklist, Contact, Dice, Document, Game present
	Location, Photo, Poll, Sticker, Story, Video, Voice        present
	PaidMedia                                                  present `json:"paid_media"`
	VideoNote                                                  present `json:"video_note"`
}

// media names the attachment, if there is one. An animation is a document too, and a venue a location.
func (a attachment) media() string {
	for _, kind := range []struct {
		present
		name string
	}{
		{a.Voice, "voice note"}, {a.Photo, "photo"}, {a.Video, "video"}, {a.VideoNote, "video note"},
		{a.Animation, "animation"}, {a.Audio, "audio file"}, {a.Document, "file"}, {a.Sticker, "sticker"},
		{a.Location, "location"}, {a.Contact, "contact"}, {a.Poll, "poll"}, {a.Checklist, "checklist"},
		{a.Story, "story"}, {a.Dice, "dice roll"}, {a.Game, "game"}, {a.PaidMedia, "paid media"},
	} {
		if kind.present {
			return kind.name
		}
	}
	return ""
}
