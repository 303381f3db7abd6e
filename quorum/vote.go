package quorum

// An Answer is a voter's position on whether there is a defect.
// Any value but the three below, the zero value included, is an absence.
type Answer string

// The answers.
const (
	Absent Answer = ""       // did not answer
	Silent Answer = "silent" // answered, and did not raise it
	Clear  Answer = "clear"  // examined it, and there is none
	Defect Answer = "defect" // there is one
)

// A Vote is one voter's answer. The zero Vote is an absent voter of weight 1.
type Vote struct {
	Answer   Answer
	Weight   float64 // zero or less means 1
	Proven   bool    // a Defect that comes with a failing case
	Doubtful bool    // a Clear given at low confidence

	Voter    string // whose vote it is; in a review, the seat's name
	Severity int    // of a Defect, where higher is worse; in a review, a panel.Level
}

// A Result says whether the votes sustain a defect.
type Result string

// The results. The zero value decides nothing.
const (
	Undecided Result = ""
	Sustained Result = "sustained"
	Rejected  Result = "rejected"
)

// A Decision is a policy's reading of the votes.
type Decision struct {
	Result Result
	Final  bool   // no answer from an absent voter could change Result
	Why    string // for people; the wording may change
}

// A share is a number of voters and their weight. Weights are summed in
// millionths, so that the order of the votes cannot tip a tie by rounding.
type share struct{ n, weight int64 }

func (s *share) add(v Vote) {
	const unit = 1e6
	weight := 1.0
	if v.Weight > 0 {
		weight = min(v.Weight, unit)
	}
	s.n++
	s.weight += int64(weight*unit + 0.5)
}

type tally struct{ all, defect, proven, clear, doubtful, absent share }

func count(votes []Vote) (t tally) {
	for _, v := range votes {
		t.all.add(v)
		switch v.Answer {
		case Defect:
			t.defect.add(v)
			if v.Proven {
				t.proven.add(v)
			}
		case Clear:
			t.clear.add(v)
			if v.Doubtful {
				t.doubtful.add(v)
			}
		case Silent:
		default:
			t.absent.add(v)
		}
	}
	return t
}
