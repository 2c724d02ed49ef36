-- Edits a file as a user would, and prints what Neovim showed as JSON.
-- usage: nvim --clean --headless -n -l neovim.lua SETUP.lua FILE ENCODING
local setup, file, encoding = unpack(arg)

local function wait_for(what, get)
  local value
  assert(vim.wait(90000, function()
    value = get()
    return value ~= nil and value ~= false
  end), 'no ' .. what)
  return value
end

vim.cmd('filetype on')
vim.lsp.config('*', { capabilities = { general = { positionEncodings = { encoding } } } })
dofile(setup)
vim.cmd.edit(file)

local diagnostic = wait_for('diagnostic', function() return vim.diagnostic.get(0)[1] end)
local seen = {
  encoding = vim.lsp.get_clients()[1].offset_encoding,
  code = diagnostic.code,
  marked = vim.api.nvim_buf_get_text(0, diagnostic.lnum, diagnostic.col, diagnostic.end_lnum, diagnostic.end_col, {})[1],
}

vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for('clean lint', function() return #vim.diagnostic.get(0) == 0 end)

vim.lsp.inlay_hint.enable()
local hint = wait_for('hint', function() return vim.lsp.inlay_hint.get({ bufnr = 0 })[1] end).inlay_hint
seen.hint = hint.label

vim.lsp.buf.hover()
local popup = wait_for('hover', function() return vim.b.lsp_floating_preview end)
seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(popup), 0, -1, true), '\n')

vim.cmd('silent write')
io.stdout:write(vim.json.encode(seen))
