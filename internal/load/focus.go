package load

func (f *forest) canWait(*unit) bool { return false }

func (l *loader) neededNow(members []*member) []*plan {
	var plans []*plan
	for _, m := range members {
		plans = append(plans, m.plan)
	}
	return plans
}

func (f *forest) focus(plans []*plan) []*plan {
	f.render(plans)
	return plans
}
