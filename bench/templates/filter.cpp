class Filter${stage} {
  public:
    explicit Filter${stage}(float gain) : gain_(gain) {}
    float step(float input) {
        state_ += gain_ * (input - state_);
        steps_++;
        return state_;
    }
    int steps() const { return steps_; }
  private:
    float gain_;
    float state_ = ${bias}.0f;
    int steps_ = 0;
};
static void stage${stage}(Frame &frame) {
    Filter${stage} filter(0.${gain}f);
    for (float &sample : frame.samples) {
        sample = filter.step(sample);
    }
    frame.checksum += filter.steps();
}
