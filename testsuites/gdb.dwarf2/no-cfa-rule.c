void without_cfa_rule(void);

void leaf(void) {}

/* "simple" leaves out the initial instructions, so nothing defines the canonical frame address. */
__asm__(
    ".pushsection .text\n"
    ".type without_cfa_rule, @function\n"
    "without_cfa_rule:\n"
    ".cfi_startproc simple\n"
    "  sub $8, %rsp\n"
    "  call leaf\n"
    "  add $8, %rsp\n"
    "  ret\n"
    ".cfi_endproc\n"
    ".size without_cfa_rule, . - without_cfa_rule\n"
    ".popsection\n");

int main(void) {
  without_cfa_rule();
  return 0;
}
