// Loads, stores and atomics for all active lanes.
#include "exec/ops/atomic.hpp"
#include "exec/simd/addressing.hpp"

#include <cstring>

namespace ki::simd {
namespace {

using ir::Op;
using memory::Region;

bool is_wide(const AccessPlan& plan) { return plan.access.component_size == 8; }

std::size_t lane_size(const AccessPlan& plan) { return is_wide(plan) ? 8 : 4; }

[[gnu::noinline]] const Step* lane_by_lane(const Step* step, Interpreter& interpreter) {
    const AccessPlan& plan = *step->access;
    memory::Components values{};
    interpreter.geometry().for_each_lane(interpreter.active(), [&](std::uint32_t lane) {
        for (std::size_t i = 0; i < plan.values.size(); ++i)
            values[i] = interpreter.shaper().lane(interpreter[plan.values[i]], is_wide(plan), lane);
        interpreter.memory().perform(*plan.instruction, lane, lane_indices(*step, interpreter, lane), values);
        for (std::size_t i = 0; i < plan.results.size(); ++i)
            if (plan.results[i] != ir::none)
                std::memcpy(static_cast<std::byte*>(interpreter[plan.results[i]].set_varying()) +
                                (lane * lane_size(plan)),
                            &values[i], lane_size(plan));
    });
    return step + 1;
}

// ---- On a grid

/// Calls `transfer(lanes, rows)` for each plane of the box.
template <unsigned rank, class Byte, class Transfer>
void for_each_plane(Byte* lanes, Rows& rows, const Grid& grid, const AccessPlan& plan, const Extent& extent,
                    Transfer transfer) {
    const std::uint32_t end = extent.box_first + extent.box_lanes;
    for (std::uint32_t lane = extent.box_first;; rows.start += grid.steps[2]) {
        transfer(lanes + (lane * lane_size(plan)), rows);
        lane += rows.length * rows.count;
        if (rank < 3 || lane == end) return;
    }
}

template <unsigned rank>
void load_component(Register& result, std::size_t component_offset, const AccessPlan& plan, const Grid& grid,
                    const Extent& extent) {
    const unsigned size = plan.access.component_size;
    if (grid.is_uniform && !grid.region->is_interleaved()) {
        result.set_uniform(read_scalar(grid.region->data + grid.corner + component_offset, size));
        return;
    }
    auto* lanes = static_cast<std::byte*>(result.set_varying());
    Rows rows = lay_out<rank>(grid, component_offset, extent);
    const std::byte* in_place = plan.may_stay_in_place ? as_lanes(rows, *grid.region, size, extent) : nullptr;
    if (in_place != nullptr) result.lanes = in_place;
    else for_each_plane<rank>(lanes, rows, grid, plan, extent, plan.kernels->load_rows);
}

template <unsigned rank>
void store_component(Register& value, std::size_t component_offset, const AccessPlan& plan, const Grid& grid,
                     Interpreter& interpreter) {
    const void* lanes =
        interpreter.shaper().lanes(value, is_wide(plan), interpreter.scratch().values.data(), interpreter.extent());
    Rows rows = lay_out<rank>(grid, component_offset, interpreter.extent());
    for_each_plane<rank>(static_cast<const std::byte*>(lanes), rows, grid, plan, interpreter.extent(),
                         plan.kernels->store_rows);
}

/// Stores a box of lanes of which some are idle.
[[gnu::noinline]] bool store_blended(const AccessPlan& plan, const Grid& grid, Interpreter& interpreter) {
    const unsigned size = plan.access.component_size;
    if (!may_blend(plan, *grid.region)) return false;
    const Extent& extent = interpreter.extent();
    std::byte* lanes = as_lanes(lay_out(grid, 0, extent), *grid.region, size, extent);
    if (lanes != nullptr)
        interpreter.shaper().blend(lanes, interpreter[plan.values[0]], is_wide(plan), interpreter.active(), extent);
    return lanes != nullptr;
}

// ---- By offsets

[[gnu::noinline]] const Step* gather(const Step* step, Interpreter& interpreter) {
    const AccessPlan& plan = *step->access;
    const Region* region = find_offsets(*step, interpreter, Op::Load);
    if (region == nullptr) return lane_by_lane(step, interpreter);
    for (std::size_t i = 0; i < plan.results.size(); ++i) {
        if (plan.results[i] == ir::none) continue;
        const Scattered source = component_at(*region, i * plan.access.component_size, interpreter);
        plan.kernels->gather(interpreter[plan.results[i]].set_varying(), source.base, source.offsets,
                             interpreter.active_lanes());
    }
    return step + 1;
}

[[gnu::noinline]] const Step* scatter(const Step* step, Interpreter& interpreter) {
    const AccessPlan& plan = *step->access;
    const Region* region = find_offsets(*step, interpreter, Op::Store);
    if (region == nullptr) return lane_by_lane(step, interpreter);
    for (std::size_t i = 0; i < plan.values.size(); ++i) {
        const Scattered target = component_at(*region, i * plan.access.component_size, interpreter);
        const void* lanes = interpreter.shaper().lanes(interpreter[plan.values[i]], is_wide(plan),
                                                       interpreter.scratch().values.data(), interpreter.extent());
        plan.kernels->scatter(lanes, target.base, target.offsets, interpreter.active_lanes(), target.own_bytes);
    }
    return step + 1;
}

template <class T, ir::AtomicOp op>
void update_lanes(const AccessPlan& plan, const Region& region, Interpreter& interpreter) {
    Interpreter::Scratch& scratch = interpreter.scratch();
    const auto operand = [&](ir::SlotId slot, void* spare) {
        return static_cast<const T*>(
            interpreter.shaper().lanes(interpreter[slot], is_wide(plan), spare, interpreter.extent()));
    };
    const Scattered target = component_at(region, 0, interpreter);
    const T* values = operand(plan.values[0], scratch.values.data());
    const T* expected =
        op == ir::AtomicOp::CompareExchange ? operand(plan.values[1], scratch.more_values.data()) : values;
    void* results =
        plan.results[0] == ir::none ? scratch.more_values.data() : interpreter[plan.results[0]].set_varying();
    const auto update_all = [&](auto is_contended) {
        interpreter.geometry().for_each_lane(interpreter.active(), [=](std::uint32_t lane) {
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

// Each is specialised on the rank of the box and the number of indices, which removes most of its arithmetic.

template <unsigned rank, std::size_t terms>
[[gnu::flatten]] const Step* load_in(const Step* step, Interpreter& interpreter) {
    const AccessPlan& plan = *step->access;
    Grid grid;
    if (!find_grid<rank, terms>(*step, interpreter, Op::Load, grid) || !is_regular(grid, plan.access))
        return gather(step, interpreter);
    if (plan.access.components == 1 && step->result != ir::none) {
        load_component<rank>(interpreter[step->result], 0, plan, grid, interpreter.extent());
        return step + 1;
    }
    for (std::size_t i = 0; i < plan.access.components; ++i)
        if (plan.results[i] != ir::none)
            load_component<rank>(interpreter[plan.results[i]], i * plan.access.component_size, plan, grid,
                                 interpreter.extent());
    return step + 1;
}

template <unsigned rank, std::size_t terms>
[[gnu::flatten]] const Step* store_in(const Step* step, Interpreter& interpreter) {
    const AccessPlan& plan = *step->access;
    Grid grid;
    if (!find_grid<rank, terms>(*step, interpreter, Op::Store, grid) || !is_regular(grid, plan.access))
        return scatter(step, interpreter);
    if (!interpreter.extent().fills_box)
        return store_blended(plan, Grid(grid), interpreter) ? step + 1 : scatter(step, interpreter);
    for (std::size_t i = 0; i < plan.access.components; ++i)
        store_component<rank>(interpreter[plan.values[i]], i * plan.access.component_size, plan, grid, interpreter);
    return step + 1;
}

template <Step::Run... by_rank> const Step* for_rank(const Step* step, Interpreter& interpreter) {
    constexpr std::array handlers{by_rank...};
    if (interpreter.extent().rank == 1) return handlers[0](step, interpreter);
    return interpreter.extent().rank == 2 ? handlers[1](step, interpreter) : handlers[2](step, interpreter);
}

template <std::size_t terms> Step::Run transfer_handler(Op op) {
    if (op == Op::Load) return for_rank<load_in<1, terms>, load_in<2, terms>, load_in<3, terms>>;
    return for_rank<store_in<1, terms>, store_in<2, terms>, store_in<3, terms>>;
}

const Step* atomic(const Step* step, Interpreter& interpreter) {
    constexpr auto all_ops = std::make_index_sequence<ir::atomic_names.size()>{};
    static constexpr std::array by_width{updaters<std::uint32_t>(all_ops), updaters<std::uint64_t>(all_ops)};
    const AccessPlan& plan = *step->access;
    const Region* region = plan.access.component_size < 4 ? nullptr : find_offsets(*step, interpreter, Op::Atomic);
    if (region == nullptr) return lane_by_lane(step, interpreter);
    by_width[is_wide(plan) ? 1 : 0][static_cast<std::size_t>(plan.access.atomic)](plan, *region, interpreter);
    return step + 1;
}

} // namespace

Step::Run access_handler(Op op, std::size_t terms) {
    constexpr std::array by_terms{transfer_handler<0>, transfer_handler<1>, transfer_handler<2>, transfer_handler<3>};
    return op == Op::Atomic ? atomic : by_terms.at(terms)(op);
}

} // namespace ki::simd
