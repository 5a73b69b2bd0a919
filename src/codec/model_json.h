#pragma once

#include "codec/json.h"
#include "model/run.h"

// The JSON form of the model, for nlohmann's conversions. Keys are the fields' names. A field with its
// default value is left out, so defaults are part of the stored formats and must not change. Unknown keys
// are ignored, so that a field can be added without a new format.
namespace model {

template <NamedEnum Enum>
void to_json(codec::Json& json, Enum value) {
  json = name_of(value);
}

template <NamedEnum Enum>
void from_json(const codec::Json& json, Enum& value) {
  const auto& name = json.get_ref<const std::string&>();
  const auto known = from_name<Enum>(name);
  if (!known) sys::fail("\"{}\" is none of {}", sys::shorten(name, 80), sys::join(all_names<Enum>(), ", "));
  value = *known;
}

template <NamedEnum Enum>
void to_json(codec::Json& json, const Tally<Enum>& tally) {
  json = codec::Json::object();
  for (const Enum value : all_of<Enum>()) {
    if (tally[value] != 0) json[std::string(name_of(value))] = tally[value];
  }
}

#define DEJAROC_DECLARE_JSON(Type)                    \
  void to_json(codec::Json& json, const Type& value); \
  void from_json(const codec::Json& json, Type& value);  // NOLINT(bugprone-macro-parentheses)

DEJAROC_DECLARE_JSON(Check)
DEJAROC_DECLARE_JSON(JobKey)
DEJAROC_DECLARE_JSON(GoodRun)
DEJAROC_DECLARE_JSON(GoodReply)
DEJAROC_DECLARE_JSON(Parting)
DEJAROC_DECLARE_JSON(Failure)
DEJAROC_DECLARE_JSON(Attempt)
DEJAROC_DECLARE_JSON(Trial)
DEJAROC_DECLARE_JSON(Blame)
DEJAROC_DECLARE_JSON(When)
DEJAROC_DECLARE_JSON(Expectation)
DEJAROC_DECLARE_JSON(ExpectationList)
DEJAROC_DECLARE_JSON(Toolchain)
DEJAROC_DECLARE_JSON(AgentSuite)
DEJAROC_DECLARE_JSON(GpuSettings)
DEJAROC_DECLARE_JSON(Settings)
DEJAROC_DECLARE_JSON(Job)
DEJAROC_DECLARE_JSON(Shard)
DEJAROC_DECLARE_JSON(Gpu)
DEJAROC_DECLARE_JSON(SickGpu)
DEJAROC_DECLARE_JSON(BrokenTools)
DEJAROC_DECLARE_JSON(Fact)
DEJAROC_DECLARE_JSON(Difference)
DEJAROC_DECLARE_JSON(SinceGreen)
DEJAROC_DECLARE_JSON(Environment)
DEJAROC_DECLARE_JSON(Policy)
DEJAROC_DECLARE_JSON(Configuration)
// Without its attempts and baseline, which are stored apart.
DEJAROC_DECLARE_JSON(Run)

}  // namespace model
