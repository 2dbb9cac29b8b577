#pragma once

#include "limno/expression.h"
#include "model/tokens.h"

namespace limno {

bool AtLiteral(const Tokens& tokens);
/// Takes an SQL constant, such as `-5`, `'text'`, `DATE '2024-03-01'`, `X'00ff'` or `NULL`.
Result<Literal> ParseLiteral(Tokens& tokens);

}  // namespace limno
