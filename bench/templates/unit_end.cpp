static const float weights[] = {
${table}};
} // namespace unit${unit}
void run_unit${unit}(Frame &frame) {
${calls}    for (float weight : unit${unit}::weights) {
        frame.checksum += weight;
    }
}
