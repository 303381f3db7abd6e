package testrepo

import "flag"

// SeedProperties makes rapid's property tests repeat from run to run. Call it
// from an init function; the flag -rapid.seed still overrides it, and 0 explores.
func SeedProperties() {
	_ = flag.Set("rapid.seed", "1") // the flags exist only where rapid is linked
	_ = flag.Set("rapid.nofailfile", "true")
}
