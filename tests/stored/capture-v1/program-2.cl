int far(int x) { return x * SCALE; }

// ki-emu capture: version 1
// --std CL3.0
// -D SCALE=(5 + 5)
