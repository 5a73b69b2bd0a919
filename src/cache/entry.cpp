#include "cache/entry.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "sys/compress.h"
#include "sys/hash.h"

namespace cache {

namespace {

using nlohmann::json;

constexpr size_t kChecksumSize = 32;

std::string checksum(std::string_view frame, std::string_view key) {
  return sys::hash(fmt::format("{} {}", key, sys::hash(frame)));
}

fs::path path_here(const Build& build, const std::string& path) {
  return path.empty() ? build.product() : build.tree / path;
}

}  // namespace

std::string path_in_entry(const Build& build, const std::string& path) {
  const std::string& tree = build.tree.native();
  if (path == build.product().native()) return {};
  if (path == tree) return ".";
  return path.starts_with(tree + "/") ? path.substr(tree.size() + 1) : path;
}

// CBOR describes the entry, and the outputs' bytes follow it as they are.
std::string encode(const Entry& entry, std::string_view key) {
  json inputs = json::array();
  json outputs = json::array();
  for (const auto& input : entry.inputs)
    inputs.push_back({input.path, input.depth, input.state, input.stamp});
  for (const auto& output : entry.outputs) outputs.push_back({output.path, output.mode, output.bytes.size()});
  std::string data;
  json::to_cbor(json::array({std::move(inputs), std::move(outputs), entry.messages}), data);
  for (const auto& output : entry.outputs) data += output.bytes;
  const std::string frame = sys::compress(data);
  return checksum(frame, key) + frame;
}

std::optional<Entry> decode(std::string_view bytes, std::string_view key) try {
  if (bytes.size() < kChecksumSize || !bytes.starts_with(checksum(bytes.substr(kChecksumSize), key)))
    return std::nullopt;
  const std::string data = sys::decompress(bytes.substr(kChecksumSize), 2 * kLargestEntry);
  const json head = json::from_cbor(data, /*strict=*/false);
  Entry entry{.messages = head.at(2)};
  for (const auto& input : head.at(0))
    entry.inputs.push_back({input.at(0), input.at(1), input.at(2), input.at(3)});
  size_t at = data.size();
  for (const auto& output : head.at(1)) at -= output.at(2).get<size_t>();
  for (const auto& output : head.at(1)) {
    entry.outputs.push_back({output.at(0), output.at(1), data.substr(at, output.at(2))});
    at += entry.outputs.back().bytes.size();
  }
  return entry;
} catch (const std::exception&) {
  return std::nullopt;
}

bool still_holds(const Entry& entry, const Build& build, const FileStates& states) {
  return std::ranges::all_of(entry.inputs, [&](const Entry::Input& input) {
    const std::string path = input.path.starts_with('/') ? input.path : path_here(build, input.path).native();
    if (!input.stamp.empty()) {
      const FileState now = states.of(path, Depth::kind);
      if (now.stamp == input.stamp && input.state.starts_with(now.text)) return true;
    }
    return states.of(path, input.depth).text == input.state;
  });
}

void restore(const Entry& entry, const Build& build) {
  for (const auto& output : entry.outputs) {
    const fs::path path = path_here(build, output.path);
    if (!build.is_in_tree(path)) sys::fail("{} is outside the attempt's directories", path);
    fs::remove(path);
    const sys::Fd file = sys::open_file(path, O_WRONLY | O_CREAT | O_EXCL);
    sys::write_all(file, output.bytes, path);
    if (fchmod(file.get(), output.mode & ACCESSPERMS) != 0) sys::fail_errno("write", path);
  }
}

std::optional<std::string> first_difference(const Entry& kept, const Entry& fresh, const Build& build) {
  const auto [one, other] = std::ranges::mismatch(kept.outputs, fresh.outputs);
  if (one != kept.outputs.end()) return path_here(build, one->path);
  if (other != fresh.outputs.end()) return path_here(build, other->path);
  if (kept.messages != fresh.messages) return "what the compiler said";
  return std::nullopt;
}

}  // namespace cache
