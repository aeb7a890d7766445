#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <tessera/operators/library/builtin.h>
#include <tessera/operators/library/scalar_math.h>
#include <tessera/operators/library/vector_operation.h>
#include <tessera/operators/semiring/semiring.h>

namespace tessera {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A reduction prepares each element, combines them all, and finishes the total.
struct reduction_rule {
  enum class preparation : std::uint8_t { none, abs, square };
  enum class combination : std::uint8_t { sum, product, max, min, log_add_exp, semiring_sum };
  enum class ending : std::uint8_t { none, mean, sqrt, log };

  std::string_view name;
  combination combine;
  double identity;
  machine_ops combine_cost;
  std::string_view semiring = {};  ///< That which combines finished totals, if any does.
  preparation prepare = preparation::none;
  machine_ops prepare_cost = {};
  ending finish = ending::none;
  machine_ops finish_cost = {};
};

using preparation = reduction_rule::preparation;
using combination = reduction_rule::combination;
using ending = reduction_rule::ending;

constexpr machine_ops an_add = {.adds = 1};
constexpr machine_ops a_mul = {.muls = 1};
constexpr machine_ops a_compare = {.compares = 1};
constexpr machine_ops a_special = {.specials = 1};

// clang-format off
constexpr std::array<reduction_rule, 10> rules = {{
    {"sum", combination::sum, 0, an_add, "standard"},
    {"mean", combination::sum, 0, an_add, "standard", preparation::none, {}, ending::mean, a_mul},
    {"max", combination::max, -infinity, a_compare, "max-plus"},
    {"min", combination::min, infinity, a_compare, "min-plus"},
    {"prod", combination::product, 1, a_mul},
    {"l1", combination::sum, 0, an_add, "standard", preparation::abs, a_compare},
    {"l2", combination::sum, 0, an_add, "", preparation::square, a_mul, ending::sqrt, a_special},
    {"sum_square", combination::sum, 0, an_add, "standard", preparation::square, a_mul},
    {"log_sum", combination::sum, 0, an_add, "", preparation::none, {}, ending::log, a_special},
    {"log_sum_exp", combination::log_add_exp, -infinity, log_add_exp_cost},
}};
// clang-format on

/// Combines a contiguous run in independent lanes, which vectorises and loses less to rounding.
template <class T, class Combine>
T combine_run(T total, const T* run, std::int64_t length, Combine combine) {
  constexpr std::int64_t width = 16;
  std::int64_t i = 0;
  if (length >= 2 * width) {
    std::array<T, width> lanes;
    std::copy_n(run, width, lanes.begin());
    for (i = width; i + width <= length; i += width) {
      for (std::int64_t k = 0; k < width; ++k) lanes[k] = combine(lanes[k], run[i + k]);
    }
    for (const T lane : lanes) total = combine(total, lane);
  }
  for (; i < length; ++i) total = combine(total, run[i]);
  return total;
}

/// Combines an array of `shape` into `totals`, whose `strides` are 0 on the reduced dimensions.
template <class T, class Combine>
void combine_array(const T* in, dims shape, const dims& strides, T* totals, Combine combine) {
  if (elements(shape) == 0) return;
  // The innermost dimensions that are all reduced, or all kept, make one run.
  std::int64_t length = 1;
  bool reduced = true;
  for (; !shape.empty(); shape.pop_back()) {
    const bool this_reduced = strides[shape.size() - 1] == 0;
    if (length > 1 && shape.back() > 1 && this_reduced != reduced) break;
    if (shape.back() > 1) reduced = this_reduced;
    length *= shape.back();
  }
  dims index(shape.size(), 0);
  do {
    T* into = totals;
    for (std::size_t d = 0; d < index.size(); ++d) into += index[d] * strides[d];
    if (reduced) {
      *into = combine_run(*into, in, length, combine);
    } else {
      for (std::int64_t i = 0; i < length; ++i) into[i] = combine(into[i], in[i]);
    }
    in += length;
  } while (advance(index, shape));
}

class reduce final : public vector_operation {
public:
  reduce(operation_spec spec, const registry& known) : vector_operation(std::move(spec)) {
    std::size_t op = 0;
    std::string semiring_name;
    std::vector<std::int64_t> axes;
    bool keepdims = true;
    bool empty_means_none = false;
    read_attributes([&](settings& s) {
      std::vector<std::string> names;
      names.reserve(rules.size());
      for (const reduction_rule& each : rules) names.emplace_back(each.name);
      s.choice(op, names, {"op"});
      s.value(semiring_name, {"semiring", "In place of op: the semiring whose sum reduces."});
      s.value(axes, {"axes", "All, if there are none."});
      s.value(keepdims, {"keepdims"});
      s.value(empty_means_none, {"noop_with_empty_axes"});
    });
    expect_inputs({"x"}, 1);
    rule_ = rules[op];
    if (!semiring_name.empty()) adopt_semiring(known, semiring_name);
    reduced_.assign(input(0).shape.size(), axes.empty() && !empty_means_none);
    for (const std::int64_t axis : axes) reduced_[axis_in(axis, reduced_.size())] = true;
    lay_out(keepdims);
    // An integer mean rounds, so its parts do not add up.
    if (rule_.finish == ending::none || is_floating(output().type)) {
      space_.semiring = semiring_name.empty() ? rule_.semiring : semiring_name;
    }
  }

  std::uint64_t carry_bytes(const partition& part) const override {
    return accumulator_bytes(accumulator()) * output_elements(part);
  }

  void run(const kernel_call& call) const override {
    with_number_for(accumulator(), [&]<class T>(T) { compute<T>(call); });
  }

private:
  void adopt_semiring(const registry& known, const std::string& name) {
    if (spec_.attributes.find("op") != nullptr) fail("give either op or semiring, not both");
    const semiring found = find_semiring(known, name);
    for (const reduction_rule& each : rules) {
      if (each.semiring != name) continue;
      rule_ = each;
      return;
    }
    rule_ = {"", combination::semiring_sum, found.zero, found.sum_cost};
    semiring_sum_ = found.sum;
  }

  void lay_out(bool keepdims) {
    const dims& shape = input(0).shape;
    operand_map in(shape.size());
    for (const bool reduced : {false, true}) {
      for (std::size_t d = 0; d < shape.size(); ++d) {
        if (reduced_[d] != reduced) continue;
        in[d] = axis_map::along(static_cast<int>(space_.loops.size()));
        space_.loops.push_back({shape[d], reduced ? loop::role::reduction : loop::role::parallel});
        if (reduced) terms_ *= shape[d];
      }
    }
    operand_map out;
    dims result;
    for (std::size_t d = 0; d < shape.size(); ++d) {
      if (reduced_[d] && !keepdims) continue;
      out.push_back(reduced_[d] ? axis_map{} : in[d]);
      result.push_back(reduced_[d] ? 1 : shape[d]);
    }
    expect_outputs({{input(0).type, result}});
    space_.inputs = {in};
    space_.outputs = {out};
  }

  dtype accumulator() const {
    const dtype type = std::min(input(0).type, output().type);
    const bool needs_reals =
        rule_.finish != ending::none || rule_.combine == combination::log_add_exp;
    const bool wide =
        rule_.combine == combination::semiring_sum || (needs_reals && !is_floating(type));
    return wide ? dtype::fp64 : type;
  }

  /// Finishing is charged once, to the range that starts the reduction, even if each PE of a cut
  /// in space repeats it.
  machine_ops count(const partition& part) const override {
    const box& in = part.inputs[0];
    const std::uint64_t terms = elements(in.shape);
    machine_ops ops = rule_.prepare_cost * terms;
    if (terms != 0) ops += rule_.combine_cost * (terms - (part.first ? output_elements(part) : 0));
    for (std::size_t d = 0; d < reduced_.size(); ++d) {
      if (reduced_[d] && in.offsets[d] != 0) return ops;
    }
    return ops += rule_.finish_cost * output_elements(part);
  }

  template <number T>
  T identity() const {
    if constexpr (std::integral<T>) {
      using limits = std::numeric_limits<T>;
      if (rule_.identity == infinity) return input(0).type == dtype::uint64 ? -1 : limits::max();
      if (rule_.identity == -infinity) return is_signed(input(0).type) ? limits::min() : 0;
    }
    return static_cast<T>(rule_.identity);
  }

  template <number T>
  void accumulate(const tile& source, T* totals) const {
    const input_numbers<T> given(source);
    std::vector<T> prepared;
    if (rule_.prepare != preparation::none) {
      prepared.assign(given.span().begin(), given.span().end());
      for (T& x : prepared) {
        x = wrapping(x) * wrapping(rule_.prepare == preparation::square ? x : x < 0 ? T{-1} : T{1});
      }
    }
    dims strides(source.shape.size(), 0);
    for (std::int64_t d = std::ssize(strides) - 1, stride = 1; d >= 0; --d) {
      if (!reduced_[d]) strides[d] = std::exchange(stride, stride * source.shape[d]);
    }
    const auto with = [&](auto combine) {
      combine_array(prepared.empty() ? given.data() : prepared.data(), source.shape, strides,
                    totals, combine);
    };
    switch (rule_.combine) {
      case combination::sum:
        return with([](T a, T b) -> T { return wrapping(a) + wrapping(b); });
      case combination::product:
        return with([](T a, T b) -> T { return wrapping(a) * wrapping(b); });
      case combination::max:
        return with([type = source.type](T a, T b) { return larger_of(a, b, type); });
      case combination::min:
        return with([type = source.type](T a, T b) { return smaller_of(a, b, type); });
      default:
        if constexpr (std::floating_point<T>) with(semiring_sum_);
    }
  }

  double finished(double total) const {
    if (rule_.finish == ending::mean) total /= static_cast<double>(terms_);
    if (rule_.finish == ending::sqrt) total = std::sqrt(total);
    if (rule_.finish == ending::log) total = std::log(total);
    return is_floating(output().type) ? total : std::trunc(total);
  }

  template <number T>
  void compute(const kernel_call& call) const {
    std::vector<T> totals(output_elements(call.part), identity<T>());
    if (!call.part.first) decode<T>(dtype_of<T>, call.carry, totals);
    accumulate(call.inputs[0], totals.data());
    if (!call.part.last) return encode<T>(totals, dtype_of<T>, call.carry);
    if constexpr (std::floating_point<T>) {
      if (rule_.finish != ending::none || !is_floating(output().type)) {
        for (T& total : totals) total = static_cast<T>(finished(total));
      }
    }
    // The maximum of nothing must become the lowest value of the output's type.
    encode<T>(totals, output().type, call.outputs[0].packed, 0,
              std::isfinite(rule_.identity) ? overflow_of<T> : overflow::saturate);
  }

  reduction_rule rule_ = {};
  /// log_sum_exp is the sum of the log semiring.
  double (*semiring_sum_)(double, double) = log_add_exp<double>;
  small_vector<bool, 6> reduced_;
  std::int64_t terms_ = 1;  ///< In each output element.
};

}  // namespace

void add_reduce(registry& known) {
  known.add<operator_factory>("reduce", [](operation_spec spec, const registry& registered) {
    return std::make_unique<reduce>(std::move(spec), registered);
  });
}

}  // namespace tessera
