#pragma once

#include <cstdio>

#include "model/judgement.h"

namespace report {

enum class Colour { none, red, green, yellow, dim, bold };

// How text for a stream may be dressed.
struct Style {
  bool terminal = false;
  bool colour = false;

  // Colour needs a terminal, and no NO_COLOR.
  static Style of(std::FILE* stream);
  std::string paint(Colour with, std::string_view text) const;
};

Colour colour_of(model::Status status);
Colour colour_of(model::Verdict verdict);

// Lines up cells in columns. The first `text_columns` are set flush left, and the rest flush right.
struct Cell {
  std::string text;
  Colour colour = Colour::none;
};
std::string table(const std::vector<std::vector<Cell>>& rows, size_t text_columns, const Style& style = {});

// Up to `most_lines` of a log, made printable, each behind `margin` and a bar. The bar keeps a line of a log
// from passing for one of ours, or for a command to the CI system.
std::string quoted(std::string_view text, std::string_view margin, size_t most_lines);

}  // namespace report
