#include "exec/simd/trace/routes.hpp"

#include "exec/simd/addressing.hpp"

#include <cstring>

namespace ki::simd {
namespace {

using Kind = Route::Kind;

/// Whether offsets that no shape describes are consecutive in the active lanes, as those of `id ^ bit` are.
bool find_run(const memory::Region& region, const ir::Access& access, Interpreter& interpreter, Grid& grid) {
    const std::uint32_t* const offsets = interpreter.scratch().offsets.data();
    const Extent& extent = interpreter.extent();
    const std::int64_t size = access.size();
    std::optional<std::int64_t> corner;
    bool is_run = !region.is_interleaved();
    interpreter.geometry().for_each_lane(interpreter.active(), [&](std::uint32_t lane) {
        const std::int64_t own = offsets[lane] - (size * (lane - extent.box_first));
        if (!corner) corner = own;
        is_run &= own == *corner;
    });
    const std::int64_t row = size * (extent.reach[0] + 1);
    grid = {&region, corner.value_or(0), {size, row, row * (extent.reach[1] + 1)}, false};
    return is_run && region.holds(static_cast<std::uint64_t>(grid.corner), access.size() * extent.box_lanes);
}

bool route_on_grid(Route& route, std::size_t component_offset, const AccessPlan& plan, const Grid& grid,
                   const Extent& extent) {
    const bool is_load = plan.instruction->op == ir::Op::Load;
    route.rows = lay_out(grid, component_offset, extent);
    if (is_load && grid.is_uniform && !grid.region->is_interleaved()) {
        route.kind = Kind::Scalar;
        return true;
    }
    if (route.size >= 4 && plan.access.alignment >= route.size)
        route.lanes = as_lanes(route.rows, *grid.region, route.size, extent);
    if (!is_load && !extent.fills_box) {
        route.kind = Kind::Blended;
        return route.lanes != nullptr && may_blend(plan, *grid.region);
    }
    route.kind = plan.may_stay_in_place && route.lanes != nullptr ? Kind::InPlace : Kind::Rows;
    return route.rows.length * route.rows.count == extent.box_lanes;
}

} // namespace

std::vector<const Route*> find_routes(const Step& step, Interpreter& interpreter, TraceBuilder& builder) {
    const AccessPlan& plan = *step.access;
    const ir::Access& access = plan.access;
    const Route common{.size = access.component_size, .kernels = plan.kernels, .selection = builder.active()};
    std::vector<const Route*> routes;
    const auto route_all = [&](const Grid& grid) {
        for (std::size_t i = 0; i < access.components; ++i) {
            Route route = common;
            if (!route_on_grid(route, i * route.size, plan, grid, interpreter.extent())) return false;
            routes.push_back(builder.keep(route));
        }
        return true;
    };
    if (Grid grid; find_any_grid(step, interpreter, plan.instruction->op, grid) && route_all(grid)) return routes;
    routes.clear();
    const memory::Region* const region = find_offsets(step, interpreter, plan.instruction->op);
    if (region == nullptr) return routes;
    if (Grid grid; find_run(*region, access, interpreter, grid) && route_all(grid)) return routes;
    routes.clear();

    for (std::size_t i = 0; i < access.components; ++i) {
        const Scattered places = component_at(*region, i * access.component_size, interpreter);
        const std::size_t bytes = interpreter.extent().end * sizeof(std::uint32_t);
        Route route = common;
        route.kind = Kind::Scattered;
        route.rows.start = places.base;
        route.own_bytes = places.own_bytes;
        route.offsets = i > 0 && !region->is_interleaved()
                            ? routes[0]->offsets
                            : static_cast<std::uint32_t*>(std::memcpy(builder.allocate(bytes), places.offsets, bytes));
        routes.push_back(builder.keep(route));
    }
    return routes;
}

} // namespace ki::simd
