s/if \(other < 0\)/if (other < 0 || other == INT_MAX)/
