// The checks that can be switched off. One that is off costs nothing.
#pragma once

namespace ki::check {

struct Selection {
    bool races = true;
    bool uninit = true;

    bool operator==(const Selection&) const = default;
};

} // namespace ki::check
