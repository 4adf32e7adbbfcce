// Loads, stores and atomics for all active lanes.
#include "ops/atomic.hpp"
#include "simd/addressing.hpp"

#include <cstring>

namespace ki::simd {
namespace {

using ir::Op;
using memory::Region;

bool is_wide(const AccessPlan& plan) { return plan.access.component_size == 8; }

std::byte* lane_address(void* lanes, const AccessPlan& plan, std::uint32_t lane) {
    return static_cast<std::byte*>(lanes) + (std::size_t{lane} * (is_wide(plan) ? 8 : 4));
}

[[gnu::noinline]] const Step* lane_by_lane(const Step* step, Machine& machine) {
    const AccessPlan& plan = *step->access;
    memory::Components values{};
    machine.geometry().for_each_lane(machine.active(), [&](std::uint32_t lane) {
        for (std::size_t i = 0; i < plan.values.size(); ++i)
            values[i] = machine.shaper().lane(machine[plan.values[i]], is_wide(plan), lane);
        machine.memory().perform(*plan.instruction, lane, lane_sum(*step, machine, lane), values);
        for (std::size_t i = 0; i < plan.results.size(); ++i)
            if (plan.results[i] != ir::none)
                std::memcpy(lane_address(machine[plan.results[i]].set_varying(), plan, lane), &values[i],
                            is_wide(plan) ? 8 : 4);
    });
    return step + 1;
}

// ---- On a grid

/// Whether each component lies on a grid in the host's memory too.
bool is_regular(const Grid& grid, const ir::Access& access) {
    return !grid.region->is_interleaved() || (grid.is_uniform && access.alignment >= access.component_size);
}

/// The memory of one component. Its rows follow each other without a gap if there is just one.
struct Layout {
    Rows rows;
    std::uint32_t planes = 1;
    std::int64_t plane_step = 0;
};

inline Layout lay_out(const Grid& grid, std::size_t component_offset, const Extent& extent) {
    const Region& region = *grid.region;
    const std::uint64_t offset = static_cast<std::uint64_t>(grid.corner) + component_offset;
    if (region.is_interleaved())
        return {{region.data + region.position(offset, extent.box_first), region.item_stride, 0, extent.box_lanes, 1}};
    const std::int64_t length = extent.reach[0] + 1;
    const std::int64_t height = extent.reach[1] + 1;
    const auto [x, y, z] = grid.steps;
    if ((height == 1 || y == x * length) && (extent.reach[2] == 0 || z == x * length * height))
        return {{region.data + offset, x, 0, extent.box_lanes, 1}};
    return {{region.data + offset, x, y, static_cast<std::uint32_t>(length), static_cast<std::uint32_t>(height)},
            static_cast<std::uint32_t>(extent.reach[2] + 1),
            z};
}

/// If the memory can serve as the lanes of the active blocks: where lane 0 would be. Otherwise null.
inline std::byte* as_lanes(const Layout& layout, const Region& region, const AccessPlan& plan, const Extent& extent) {
    const std::int64_t size = plan.access.component_size;
    if (layout.rows.lane_step != size || layout.rows.length != extent.box_lanes) return nullptr;
    const std::int64_t zero = (layout.rows.start - region.data) - (size * extent.box_first);
    const bool fits =
        region.is_interleaved() ||
        (zero + (size * extent.begin) >= 0 && static_cast<std::uint64_t>(zero + (size * extent.end)) <= region.size);
    return fits ? region.data + zero : nullptr;
}

template <class Transfer> void for_each_plane(Layout layout, const Extent& extent, Transfer transfer) {
    for (std::uint32_t plane = 0, lane = extent.box_first; plane < layout.planes; ++plane) {
        transfer(lane, layout.rows);
        lane += layout.rows.length * layout.rows.count;
        layout.rows.start += layout.plane_step;
    }
}

std::uint64_t read_scalar(const std::byte* address, unsigned size) {
    const auto read = [address]<class T>(T value) -> std::uint64_t {
        std::memcpy(&value, address, sizeof value);
        return value;
    };
    if (size == 4) return read(std::uint32_t{});
    if (size == 8) return read(std::uint64_t{});
    return size == 1 ? read(std::uint8_t{}) : read(std::uint16_t{});
}

void load_grid(const AccessPlan& plan, const Grid& grid, Machine& machine) {
    const unsigned size = plan.access.component_size;
    for (std::size_t i = 0; i < plan.results.size(); ++i) {
        if (plan.results[i] == ir::none) continue;
        Register& result = machine[plan.results[i]];
        if (grid.is_uniform && !grid.region->is_interleaved()) {
            result.set_uniform(read_scalar(grid.region->data + grid.corner + (i * size), size));
            continue;
        }
        void* lanes = result.set_varying();
        const Layout layout = lay_out(grid, i * size, machine.extent());
        if (const std::byte* in_place =
                plan.may_stay_in_place ? as_lanes(layout, *grid.region, plan, machine.extent()) : nullptr)
            result.lanes = in_place;
        else
            for_each_plane(layout, machine.extent(), [&](std::uint32_t lane, const Rows& rows) {
                plan.kernels->load_rows(lane_address(lanes, plan, lane), rows);
            });
    }
}

/// Returns false, having done nothing, if the active lanes are too scattered.
bool store_grid(const AccessPlan& plan, const Grid& grid, Machine& machine) {
    const Extent& extent = machine.extent();
    const unsigned size = plan.access.component_size;
    if (!extent.fills_box) {
        // Writing back what idle lanes point to is safe in memory that no other thread has.
        if (plan.values.size() != 1 || size < 4 || plan.access.alignment < size ||
            grid.region->space == ir::Space::Global)
            return false;
        std::byte* lanes = as_lanes(lay_out(grid, 0, extent), *grid.region, plan, extent);
        if (lanes != nullptr)
            machine.shaper().blend(lanes, machine[plan.values[0]], is_wide(plan), machine.active(), extent);
        return lanes != nullptr;
    }
    for (std::size_t i = 0; i < plan.values.size(); ++i) {
        const void* lanes =
            machine.shaper().lanes(machine[plan.values[i]], is_wide(plan), machine.scratch().values.data(), extent);
        for_each_plane(lay_out(grid, i * size, extent), extent, [&](std::uint32_t lane, const Rows& rows) {
            plan.kernels->store_rows(
                static_cast<const std::byte*>(lanes) + (std::size_t{lane} * (is_wide(plan) ? 8 : 4)), rows);
        });
    }
    return true;
}

// ---- By offsets

struct Scattered {
    std::byte* base;
    const std::uint32_t* offsets;
};

Scattered component_at(const Region& region, std::size_t component_offset, Machine& machine) {
    Machine::Scratch& scratch = machine.scratch();
    if (!region.is_interleaved()) return {region.data + component_offset, scratch.offsets.data()};
    machine.kernels().interleave(scratch.positions.data(), scratch.offsets.data(),
                                 static_cast<std::uint32_t>(component_offset), region.granule_shift,
                                 region.granule_stride, machine.active_lanes());
    return {region.data, scratch.positions.data()};
}

[[gnu::noinline]] const Step* gather(const Step* step, Machine& machine) {
    const AccessPlan& plan = *step->access;
    const Region* region = find_offsets(*step, machine, Op::Load);
    if (region == nullptr) return lane_by_lane(step, machine);
    for (std::size_t i = 0; i < plan.results.size(); ++i) {
        if (plan.results[i] == ir::none) continue;
        const Scattered source = component_at(*region, i * plan.access.component_size, machine);
        plan.kernels->gather(machine[plan.results[i]].set_varying(), source.base, source.offsets,
                             machine.active_lanes());
    }
    return step + 1;
}

[[gnu::noinline]] const Step* scatter(const Step* step, Machine& machine) {
    const AccessPlan& plan = *step->access;
    const Region* region = find_offsets(*step, machine, Op::Store);
    if (region == nullptr) return lane_by_lane(step, machine);
    for (std::size_t i = 0; i < plan.values.size(); ++i) {
        const Scattered target = component_at(*region, i * plan.access.component_size, machine);
        const void* lanes = machine.shaper().lanes(machine[plan.values[i]], is_wide(plan),
                                                   machine.scratch().values.data(), machine.extent());
        plan.kernels->scatter(lanes, target.base, target.offsets, machine.active_lanes());
    }
    return step + 1;
}

template <class T, ir::AtomicOp op> void update_lanes(const AccessPlan& plan, const Region& region, Machine& machine) {
    Machine::Scratch& scratch = machine.scratch();
    const auto operand = [&](ir::SlotId slot, void* spare) {
        return static_cast<const T*>(machine.shaper().lanes(machine[slot], is_wide(plan), spare, machine.extent()));
    };
    const Scattered target = component_at(region, 0, machine);
    const T* values = operand(plan.values[0], scratch.values.data());
    const T* expected =
        op == ir::AtomicOp::CompareExchange ? operand(plan.values[1], scratch.more_values.data()) : values;
    void* results = plan.results[0] == ir::none ? scratch.more_values.data() : machine[plan.results[0]].set_varying();
    const auto update_all = [&](auto is_contended) {
        machine.geometry().for_each_lane(machine.active(), [=](std::uint32_t lane) {
            static_cast<T*>(results)[lane] =
                ops::atomic_apply(op, *reinterpret_cast<T*>(target.base + target.offsets[lane]), values[lane],
                                  expected[lane], is_contended);
        });
    };
    if (region.space == ir::Space::Global) update_all(std::true_type{});
    else update_all(std::false_type{});
}

template <class T, std::size_t... op> constexpr auto updaters(std::index_sequence<op...> /*all*/) {
    return std::array{&update_lanes<T, static_cast<ir::AtomicOp>(op)>...};
}

// ---- The handlers

const Step* load(const Step* step, Machine& machine) {
    Grid grid;
    if (!find_grid(*step, machine, Op::Load, grid) || !is_regular(grid, step->access->access))
        return gather(step, machine);
    load_grid(*step->access, grid, machine);
    return step + 1;
}

const Step* store(const Step* step, Machine& machine) {
    Grid grid;
    const bool is_done = find_grid(*step, machine, Op::Store, grid) && is_regular(grid, step->access->access) &&
                         store_grid(*step->access, grid, machine);
    return is_done ? step + 1 : scatter(step, machine);
}

const Step* atomic(const Step* step, Machine& machine) {
    constexpr auto all_ops = std::make_index_sequence<ir::atomic_names.size()>{};
    static constexpr std::array by_width{updaters<std::uint32_t>(all_ops), updaters<std::uint64_t>(all_ops)};
    const AccessPlan& plan = *step->access;
    const Region* region = find_offsets(*step, machine, Op::Atomic);
    if (region == nullptr) return lane_by_lane(step, machine);
    by_width[is_wide(plan) ? 1 : 0][static_cast<std::size_t>(plan.access.atomic)](plan, *region, machine);
    return step + 1;
}

} // namespace

Step::Run access_handler(Op op) {
    if (op == Op::Load) return load;
    return op == Op::Store ? store : atomic;
}

} // namespace ki::simd
