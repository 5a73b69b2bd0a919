#pragma once

#include "model/fact.h"
#include "model/settings.h"
#include "subject/file_hashes.h"

namespace subject {

// What a result may depend on in this machine, beside the system and the GPUs, which a run has as fields.
model::Facts machine_facts(const model::Settings& settings, FileHashes& files);

}  // namespace subject
