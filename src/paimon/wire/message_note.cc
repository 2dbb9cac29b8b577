#include "paimon/wire/message_note.h"

#include <span>
#include <utility>

namespace limno::paimon {
namespace {

constexpr int kMostDepth = 1000;

void AddNodes(const Expression& filter, std::vector<FilterNode>& nodes) {
  auto& [op, column, literals, children] = nodes.emplace_back();
  op = std::to_underlying(filter.op);
  column = filter.column;
  for (const Literal& literal : filter.literals) literals.emplace_back(std::to_underlying(literal.kind), literal.text);
  children = static_cast<int32_t>(filter.children.size());
  for (const Expression& child : filter.children) AddNodes(child, nodes);
}

Result<Expression> TakeFilter(std::span<const FilterNode>& nodes, int depth) {
  if (nodes.empty() || depth > kMostDepth) return Invalid("the filter of an overwrite is damaged or nested too deeply");
  const auto& [op, column, literals, children] = nodes.front();
  nodes = nodes.subspan(1);
  Expression filter{static_cast<Expression::Op>(op), column};
  for (const auto& [kind, text] : literals) filter.literals.push_back({static_cast<Literal::Kind>(kind), text});
  for (int32_t i = 0; i < children; ++i) filter.children.push_back(LIMNO_TRY(TakeFilter(nodes, depth + 1)));
  return filter;
}

}  // namespace

std::vector<FilterNode> ToNodes(const Expression& filter) {
  std::vector<FilterNode> nodes;
  AddNodes(filter, nodes);
  return nodes;
}

Result<Expression> FromNodes(const std::vector<FilterNode>& nodes) {
  std::span<const FilterNode> rest = nodes;
  return TakeFilter(rest, 0);
}

}  // namespace limno::paimon
