template <int Bins> static int bin${stage}(float sample) {
    int bin = static_cast<int>(sample) % Bins;
    return bin < 0 ? bin + Bins : bin;
}
static int fullest${stage}(const std::vector<int> &counts) {
    int best = 0;
    for (int bin = 1; bin < static_cast<int>(counts.size()); bin++) {
        if (counts[bin] > counts[best]) {
            best = bin;
        }
    }
    return best;
}
static void stage${stage}(Frame &frame) {
    std::vector<int> counts(${gain});
    for (float sample : frame.samples) {
        counts[bin${stage}<${gain}>(sample + ${bias})]++;
    }
    frame.checksum += fullest${stage}(counts);
}
