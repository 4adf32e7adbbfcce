// about: One item clears a word while another sets one byte of it.
// run: --group-size 2 --arg bytes=fill:9:8
// expect: data-race

kernel void word_over_a_neighbours_byte(global uchar *bytes) {
    if (get_local_id(0) == 0)
        ((global uint *)bytes)[1] = 0; //~
    else
        bytes[6] = 1; //~
}
