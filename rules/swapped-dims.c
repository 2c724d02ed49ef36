#include "lint/ir/walk.h"
#include "lint/sym/normal.h"
#include "rules/rules.h"

static bool shows_exchange(const Subject *subject, int axis) {
    const Launch *launch = subject->launch;
    const Term *grid = launch->grid[axis]->term;
    const Rounding *block = subject->block[axis];
    if (block->quotient && !term_equals(grid, 1) && sym_same(subject->sym, block->divisor, grid))
        return true;
    return launch->reads_thread_index[axis] && !launch->reads_block_index[axis] && !launch->shortfall &&
           term_equals(launch->block[axis]->term, 1) && !term_equals(grid, 1);
}

static const Term *is_accepted(const Subject *subject, const Device *device, const Value *const grid[AXES],
                               const Value *const block[AXES]) {
    Sym *sym = subject->sym;
    const IrFunction *kernel = subject->launch->kernel;
    const Term *threads = sym_mul(sym, sym_mul(sym, block[0]->term, block[1]->term), block[2]->term);
    const Term *is_legal = shape_is_legal(sym, device, grid, block);
    return kernel && kernel->max_threads
               ? sym_and(sym, is_legal, sym_not(sym, sym_above(sym, threads, kernel->max_threads)))
               : is_legal;
}

static Fault only_exchanged(const Subject *subject, const Target *target, int variant) {
    (void)variant;
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    const Term *fails = sym_not(sym, is_accepted(subject, target->device, launch->grid, launch->block));
    return (Fault){sym_and(sym, fails, is_accepted(subject, target->device, launch->block, launch->grid)),
                   subject_threads(subject)};
}

static void exchange_operands(Subject *subject, Claim *claim) {
    const IrRange grid = operand_range(subject->launch, IR_CONFIG_GRID),
                  block = operand_range(subject->launch, IR_CONFIG_BLOCK);
    const char *grid_text = ir_text(subject->lint->arena, grid),
               *block_text = ir_text(subject->lint->arena, block);
    if (!grid_text || !block_text || ir_char_before(grid) != '<' || ir_char_after(grid) != ',' ||
        ir_char_before(block) != ',' || (ir_char_after(block) != ',' && ir_char_after(block) != '>') ||
        grid.line != grid.end_line || block.line != block.end_line)
        return;
    claim_edit(claim, grid, block_text);
    claim_edit(claim, block, grid_text);
    claim->advice = say(subject, "write <<<%s, %s%s>>>", block_text, grid_text,
                        ir_char_after(block) == ',' ? ", ..." : "");
}

void check_swapped_dims(Subject *subject) {
    Evidence evidence;
    if (!(shows_exchange(subject, 0) || shows_exchange(subject, 1) || shows_exchange(subject, 2)) ||
        !weigh(subject, &(Question){.on_target = only_exchanged, .trusts_guesses = true}, &evidence))
        return;
    Claim *claim = claim_refusal(
        subject, "swapped-dims", &evidence,
        say(subject, "the grid and the block are exchanged: a block of %s threads is refused on %s",
            text_at_witness(subject, evidence.witness, evidence.fault.amount),
            device_text(subject->lint->arena, evidence.target->device)));
    claim->advice = "give the grid first and the block second";
    exchange_operands(subject, claim);
}
