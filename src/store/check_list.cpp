#include "store/check_list.h"

#include "sys/compress.h"
#include "sys/hash.h"

namespace store {
namespace {

constexpr size_t kHeaderBytes = 5;

}  // namespace

CheckLists::CheckLists(const Database& database)
    : database_(database),
      find_(database, "SELECT id FROM check_lists WHERE hash = ?"),
      insert_(database, "INSERT INTO check_lists (hash, data) VALUES (?, ?)"),
      select_(database, "SELECT data FROM check_lists WHERE id = ?") {}

int64_t CheckLists::intern(const std::vector<model::Check>& checks) {
  if (checks.empty()) return 0;
  std::string data;
  for (const auto& check : checks) {
    data += static_cast<char>(check.outcome);
    for (unsigned change = 0; change < 32; change += 8)
      data += static_cast<char>(check.name.size() >> change);
    data += check.name;
  }
  const std::string hash = sys::hash(data);
  if (const auto id = find_.with(hash).single()) return *id;
  insert_.with(hash, Blob{sys::compress(data)}).run();
  return database_.sql().getLastInsertRowid();
}

std::vector<model::Check> CheckLists::load(int64_t id) {
  std::vector<model::Check> checks;
  if (id == 0) return checks;
  if (!select_.with(id).next())
    sys::fail("the database {} is damaged: check list {} is missing", database_.path(), id);
  const std::string data = sys::decompress(select_.bytes(0));
  select_.with();
  for (size_t at = 0; at + kHeaderBytes <= data.size();) {
    const auto byte = [&](size_t offset) {
      return static_cast<size_t>(static_cast<unsigned char>(data[at + offset]));
    };
    if (byte(0) >= model::kCountOf<model::Outcome>)
      sys::fail("the database {} is damaged: check list {}", database_.path(), id);
    const size_t size = byte(1) | byte(2) << 8U | byte(3) << 16U | byte(4) << 24U;
    checks.push_back({static_cast<model::Outcome>(byte(0)), data.substr(at + kHeaderBytes, size)});
    at += kHeaderBytes + size;
  }
  return checks;
}

}  // namespace store
