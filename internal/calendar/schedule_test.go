package calendar

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// A Saturday.
var now = time.Date(2027, time.January, 2, 8, 0, 0, 0, time.UTC)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustParse(t failer, text, zoneName string, now time.Time) Schedule {
	t.Helper()
	zone, err := Zone(zoneName)
	if err != nil {
		t.Fatalf("%v", err)
	}
	s, err := Parse(text, zone, now)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return s
}

// Each row: the stored text, its words, then other ways to type it.
var forms = [][]string{
	{"manual", "only when started by hand", " Manual "},
	{"hourly", "every hour", "every hour", "HOURLY"},
	{"hourly :15", "every hour at :15", "every hour at 15 past"},
	{"daily 09:00", "every day at 09:00", "daily 9:00", "Every day at 9 AM", "at 9am every day", "9.00 daily",
		"daily at 9 a.m.", "once daily 09"},
	{"daily 00:00,12:00", "every day at 00:00 and 12:00", "daily at noon and midnight", "daily 12am, 12pm"},
	{"weekdays 09:00", "every weekday at 09:00", "every weekday at 9am", "Mon-Fri 9:00", "each working day at 9:00", "monday to friday 9:00"},
	{"weekly mon,thu 17:30", "every Monday and Thursday at 17:30", "Mon,Thu 17:30", "Mondays and Thursdays at 5:30pm", "mon/thurs 17h30"},
	{"weekly sat,sun 21:00", "every Saturday and Sunday at 21:00", "weekends at 21", "sat-sun 9pm"},
	{"monthly 15 09:00", "on the 15th of the month at 09:00", "on the 15th of every month at 9am", "every 15th at 9:00"},
	{"monthly 31 09:00", "on the 31st of the month (or the last day of a shorter month) at 09:00", "last day of the month at 9:00"},
	{"every 15m", "every 15 minutes", "Every 15 Minutes", "every 900s", "@every 15m"},
	{"every 90m", "every 90 minutes", "every 1h30m", "every 1.5 hours", "every 1 hour and 30 minutes"},
	{"every 24h", "every 24 hours", "every 86400 seconds"},
	{"every 2d at 09:00", "every 2 days at 09:00", "every 2 days at 9am",
		"every 2nd day at 9am", "Each second day, 9:00", "every other day 9am"},
	{"every 3h", "every 3 hours", "every 3rd hour", "every third hour"},
	{"every 1d at 00:00", "every day at 00:00", "every 1d"},
	{"at 2027-01-02T09:30:00+01:00", "once, on Sat 2 Jan 2027 at 09:30", "in 30m", "in half an hour", "at 9:30", "today 9:30am",
		"at 2027-01-02 9:30", "at 2027-01-02T08:30:00Z", "at Jan 2 9:30", "on January 2nd, 2027 at 9:30"},
	{"at 2027-01-03T08:00:00+01:00", "once, on Sun 3 Jan 2027 at 08:00", "at 8am", "tomorrow at 8:00"},
	{"@weekly", "every Sunday at 00:00", "@Weekly"},
	{"0 9 * * 7", "every Sunday at 09:00"},
	{"0 9 1-7 * 1", "on the 1st to 7th of the month and also every Monday at 09:00"},
	{"*/15 9-17 * * mon-fri", "every 15 minutes during the hours 09 to 17, every weekday", "*/15  9-17 * * MON-FRI"},
	{"0 0 29 2 *", "on the 29th of the month in February at 00:00"},
	{"0,58 9 * * *", "every day at 09:00 and 09:58"},
	{"daily 15:00", "every day at 15:00", "around 15:00", "daily around 3pm"},
	{"weekly sun 06:00", "every Sunday at 06:00", "weekly on sunday around 6:00"},
	{"daily 08:00,18:00", "every day at 08:00 and 18:00", "twice a day at 8am and 6pm", "twice daily between 8am and 6pm"},
	{"every 2h weekdays", "every 2 hours, every weekday", "every 2h on weekdays", "weekdays every 2 hours"},
	{"every 1h 09:00-17:00 weekdays", "every hour from 09:00 to 17:00, every weekday", "9am-5pm hourly on weekdays",
		"every hour from 9 am to 5 pm, mon-fri", "hourly between 9:00 and 17:00 on weekdays"},
	{"every 30m 22:00-02:00", "every 30 minutes from 22:00 to 02:00", "every half hour between 10pm and 2am"},
	{"monthly first monday 10:00", "on the first Monday of the month at 10:00", "first monday of the month at 10am", "monthly 1st mon 10:00"},
	{"monthly second and last friday 17:00", "on the second and last Friday of the month at 17:00", "2nd and last fri of every month at 17"},
	{"every 14d at 08:00", "every 14 days at 08:00", "fortnightly at 8am", "every 2 weeks around 8am"},
	{"0 9 l * *", "on the last day of the month at 09:00", "0 9 L * *"},
	{"0 9 15,l * *", "on the 15th and the last day of the month at 09:00"},
	{"0 9 * * 1#1", "on the first Monday of the month at 09:00"},
	{"0 9 ? * 5l", "on the last Friday of the month at 09:00"},
	{"RRULE:FREQ=WEEKLY;BYHOUR=9;BYMINUTE=0;BYDAY=SU,MO,TU,WE,TH,FR,SA", "every day at 09:00"},
	{"FREQ=DAILY;BYHOUR=11,18;BYMINUTE=0,15;BYSECOND=0", "every day at 11:00, 11:15, 18:00 and 18:15"},
	{"RRULE:FREQ=HOURLY;INTERVAL=6;BYMINUTE=30;BYDAY=MO,TU,WE,TH,FR", "every weekday at 00:30, 06:30, 12:30 and 18:30"},
	{"RRULE:FREQ=MINUTELY;INTERVAL=20", "every 20 minutes"},
	{"every 5h", "every 5 hours", "FREQ=HOURLY;INTERVAL=5;BYMINUTE=0;BYDAY=SU,MO,TU,WE,TH,FR,SA"},
	{"FREQ=MONTHLY;BYDAY=TU;BYSETPOS=2;BYHOUR=4", "on the second Tuesday of the month at 04:00"},
	{"FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR;BYHOUR=4", "every Monday and Friday of every 2nd week at 04:00"},
	{"at 2027-03-15T10:00:00+01:00", "once, on Mon 15 Mar 2027 at 10:00", "DTSTART:20270315T090000Z\nRRULE:FREQ=DAILY;COUNT=1"},
}

func TestForms(t *testing.T) {
	for _, row := range forms {
		for _, text := range append(row[:1:1], row[2:]...) {
			if s := mustParse(t, text, "Europe/Madrid", now); s.String() != row[0] || s.Words() != row[1] {
				t.Errorf("%q is %q, %q; want %q, %q", text, s, s.Words(), row[0], row[1])
			}
		}
	}
}

func TestWhatIsLeftOpenIsChosen(t *testing.T) {
	for _, tc := range []struct{ text, stored, chosen string }{
		{"daily", "daily 09:00", "09:00"},
		{"nightly", "daily 02:00", "02:00"},
		{"once a day", "daily 09:00", "09:00"},
		{"daily on weekdays", "weekdays 09:00", "09:00"},
		{"daily between 22:00 and 02:00", "daily 22:00", "22:00"},
		{"twice a day", "daily 09:00,21:00", "09:00 and 21:00"},
		{"3 times a day", "daily 01:00,09:00,17:00", "01:00, 09:00 and 17:00"},
		{"weekly", "weekly mon 09:00", "Monday at 09:00"},
		{"weekly 17:00", "weekly mon 17:00", "Monday"},
		{"weekly on friday", "weekly fri 09:00", "09:00"},
		{"twice a week", "weekly mon,thu 09:00", "Monday and Thursday at 09:00"},
		{"bi-weekly", "every 14d at 09:00", "Monday at 09:00"},
		{"monthly", "monthly 1 09:00", "the 1st at 09:00"},
		{"every 2mo", "0 9 1 */2 *", "the 1st at 09:00"},
		{"first monday of the month", "monthly first monday 09:00", "09:00"},
		{"tomorrow", "at 2027-01-03T09:00:00Z", "09:00"},
		{"FREQ=WEEKLY", "FREQ=WEEKLY", "Monday at 09:00"},
		{"daily 7:00", "daily 07:00", ""},
	} {
		if s := mustParse(t, tc.text, "UTC", now); s.String() != tc.stored || s.Chosen() != tc.chosen {
			t.Errorf("%q is %q, choosing %q; want %q, choosing %q", tc.text, s, s.Chosen(), tc.stored, tc.chosen)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, texts := range map[string][]string{
		"every 5 minutes": {"every 4m", "every 299s", "every minute", "every 0m", "* * * * *", "*/7 * * * *", "0,58 * * * *",
			"1,59 0,23 * * *", "daily 9:00,9:04", "@every 1m", "every 2m on weekdays", "FREQ=MINUTELY;INTERVAL=1", "500 times a day"},
		"never due": {"0 0 30 2 *", "0 0 31 4,6 *"},
		"ambiguous": {"daily at 9", "every second monday", "daily 9-5", "9:00", "15m",
			"daily 9:00-5:00", "hourly 10pm-2am on friday", "at monday 9:00", "at 01/02/2028 9:00", "at 2027-02-30 9:00"},
		"no day and no time": {"every", "around", "once"},
		"does not name":      {"twice a day at 9am", "twice", "9 times a week", "twice a week on monday", "twice nightly"},
		"can only add":       {"every 2h on weekdays at 9:00", "biweekly at 9am on friday"},
		"not supported": {"FREQ=DAILY;COUNT=3", "FREQ=DAILY;UNTIL=20300101",
			"FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=1", "FREQ=MONTHLY;INTERVAL=5"},
		"divide a day":       {"FREQ=HOURLY;INTERVAL=5;BYDAY=MO", "every 20h on weekdays"},
		"another time zone":  {"DTSTART;TZID=Asia/Tokyo:20270101T090000 RRULE:FREQ=DAILY"},
		"not a time of day":  {"daily 25:00", "daily 9:60", "daily 13pm"},
		"no day":             {"at feb 30 9:00", "at feb 29 2027 9:00", "every 2h weekly 9am-5pm"},
		"with its day":       {"15th 9:00"},
		"day 32":             {"monthly 32 9:00"},
		"not both":           {"monthly 15 monday 9:00", "first weekday of the month", "daily 9am-5pm at noon", "2nd last fri of the month"},
		"already passed":     {"at 2020-01-01 9:00", "today 7:00", "in 0m"},
		"five fields":        {"0 0 9 * * *", "0 9 * *"},
		"not valid cron":     {"60 * * * *", "0 9 L-2 * *", "0 9 * * 1#6", "0 9 15W * *"},
		"@hourly":            {"@reboot"},
		"in tz":              {"daily 9:00 UTC", "daily around 14:00 utc+9", "TZ=UTC 0 9 * * *"},
		"with a unit":        {"every 15", "in", "in 3 months"},
		"use cron":           {"every 2h at 9:00", "every jan 5 9:00"},
		"not understood":     {"every other monday 9:00", "FREQ=DAILY;BYHOUR=24", "FREQ=WEEKLY;BYDAY=XX", "second last friday monthly"},
		"longer than a year": {"every 999999999999d"},
		"to skip days": {"at 9am every 2nd day", "every 2nd month at 9am", "every 3rd month on the 1st at 9am", "at 9am every 14 day",
			"9am every 2 month", "every 2nd day of the month at 9am", "every 1st day at 9am", "every first day at 9am", "every 2nd week at 9am"},
		"both daily and monthly": {"daily 2nd 9am", "every day on the 15th at 9am"},
		"no schedule":            {" "},
		"at most":                {strings.Repeat("mon ", 200)},
	} {
		for _, text := range texts {
			if _, err := Parse(text, time.UTC, now); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got error %v, want one with %q", text, err, want)
			}
		}
	}
}

func TestNext(t *testing.T) {
	for _, tc := range []struct{ text, zone, after, want string }{
		{"daily 9:00", "Asia/Tokyo", "2027-01-02T08:00:00Z", "01-03 09:00+09"},
		{"30 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "03-14 03:00-04, 03-15 02:30-04"},
		{"30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "11-07 01:30-04, 11-08 01:30-05"},
		{"30 1 * * *", "America/New_York", "2027-11-07T06:10:00Z", "11-08 01:30-05"},
		{"hourly", "America/New_York", "2027-11-07T04:00:00Z", "11-07 01:00-04, 11-07 01:00-05, 11-07 02:00-05"},
		{"hourly", "America/New_York", "2027-03-14T05:00:00Z", "03-14 01:00-05, 03-14 03:00-04, 03-14 04:00-04"},
		{"0 9 1-7 * 1", "UTC", "2027-01-06T12:00:00Z", "01-07 09:00+00, 01-11 09:00+00"},
		{"monthly 31 9:00", "UTC", "2028-01-31T09:00:00Z", "02-29 09:00+00, 03-31 09:00+00, 04-30 09:00+00"},
		{"0 9 31 * *", "UTC", "2027-01-31T09:00:00Z", "03-31 09:00+00"},
		{"every 6h", "Asia/Tokyo", "2027-01-02T08:00:00Z", "01-02 18:00+09, 01-03 00:00+09"},
		{"every 2d at 9:00", "Europe/Madrid", "2027-03-26T12:00:00Z", "03-28 09:00+02, 03-30 09:00+02"},
		{"0 9 L * *", "UTC", "2028-01-31T09:00:00Z", "02-29 09:00+00, 03-31 09:00+00, 04-30 09:00+00"},
		{"0 9 * * 1#1", "UTC", "2027-01-02T08:00:00Z", "01-04 09:00+00, 02-01 09:00+00, 03-01 09:00+00, 04-05 09:00+00"},
		{"last sunday of the month", "UTC", "2027-01-02T08:00:00Z", "01-31 09:00+00, 02-28 09:00+00, 03-28 09:00+00"},
		{"9am-5pm hourly on weekdays", "UTC", "2027-01-08T15:30:00Z", "01-08 16:00+00, 01-08 17:00+00, 01-11 09:00+00"},
		{"every 2h on weekdays", "UTC", "2027-01-08T21:00:00Z", "01-08 22:00+00, 01-11 00:00+00"},
		{"DTSTART:20270120T073000 RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,WE", "Asia/Tokyo", "2027-01-02T08:00:00Z",
			"01-20 07:30+09, 02-01 07:30+09, 02-03 07:30+09"},
		{"FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=-1", "UTC", "2027-01-02T08:00:00Z", "01-31 09:00+00, 04-30 09:00+00"},
		{"hourly", "Europe/Madrid", "2040-12-31T10:00:00Z", "12-31 12:00+01"},
		{"daily 9:00", "Europe/Madrid", "2040-12-31T10:00:00Z", "01-01 09:00+01"},
	} {
		after, _ := time.Parse(time.RFC3339, tc.after)
		times := mustParse(t, tc.text, tc.zone, after).Upcoming(after, strings.Count(tc.want, ",")+1)
		got := strings.Join(each(times, func(t time.Time) string { return t.Format("01-02 15:04-07") }), ", ")
		if got != tc.want {
			t.Errorf("%q in %s after %s: got %s, want %s", tc.text, tc.zone, tc.after, got, tc.want)
		}
	}
}

func TestManualAndOnce(t *testing.T) {
	if s := mustParse(t, "manual", "UTC", now); !s.Manual() || s.Once() || len(s.Upcoming(now, 3)) != 0 {
		t.Errorf("manual is %+v", s)
	}
	s, err := Restore(mustParse(t, "in 2s", "UTC", now).String(), time.UTC)
	if want := []time.Time{now.Add(2 * time.Second)}; err != nil || !s.Once() || !slices.EqualFunc(s.Upcoming(now, 3), want, time.Time.Equal) {
		t.Errorf("got %v, %v; want %v", s.Upcoming(now, 3), err, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, row := range forms {
		for _, text := range row {
			f.Add(text)
		}
	}
	zone := mustParse(f, "manual", "Australia/Lord_Howe", now).zone
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text, zone, now)
		if err != nil {
			return
		}
		times := s.Upcoming(now, 4)
		if s.Manual() != (len(times) == 0) {
			t.Fatalf("%q is due at %v", text, times)
		}
		for i := 1; i < len(times); i++ {
			if times[i].Sub(times[i-1]) < minInterval {
				t.Fatalf("%q is due too often: %v", text, times)
			}
		}
		back, err := Restore(s.String(), zone)
		if err != nil || back.String() != s.String() || !slices.EqualFunc(back.Upcoming(now, 4), times, time.Time.Equal) {
			t.Fatalf("%q is stored as %q, which reads back as %q, %v", text, s, back, err)
		}
	})
}

func BenchmarkTenThousandSchedules(b *testing.B) {
	for b.Loop() {
		for i := range 10_000 {
			mustParse(b, forms[i%len(forms)][0], "Europe/Madrid", now).Next(now)
		}
	}
}
