package inputs

// sets keeps the IDs of steps in disjoint sets. It maps an ID to another of its set, nearer the leader.
type sets map[int]int

func (s sets) leader(id int) int {
	if next, ok := s[id]; ok {
		s[id] = s.leader(next)
		return s[id]
	}
	return id
}

// join puts the set of id under the leader of another, and reports whether they were apart.
func (s sets) join(id, other int) bool {
	from, to := s.leader(id), s.leader(other)
	if from != to {
		s[from] = to
	}
	return from != to
}
