package alarm

// Verify reports alarms that cannot be loaded.
func (a *app) Verify() error {
	_, err := a.load()
	return err
}
