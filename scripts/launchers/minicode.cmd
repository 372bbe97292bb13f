@echo off
setlocal DisableDelayedExpansion
if /i "%CD%"=="%SystemRoot%" goto no_folder
rem These act before minicode's own code can.
set "BUN_OPTIONS="
set "BUN_BE_BUN="
set "DO_NOT_TRACK=1"
set "BUN_RUNTIME_TRANSPILER_CACHE_PATH=0"

set "MINICODE_PROGRAM=%~dp0minicode.exe"
if exist "%MINICODE_PROGRAM%" goto run
set "MINICODE_PROGRAM=%~dp0bin\windows-arm64\minicode.exe"
if /i "%PROCESSOR_ARCHITECTURE%"=="ARM64" if exist "%MINICODE_PROGRAM%" goto run
if /i "%PROCESSOR_ARCHITEW6432%"=="ARM64" if exist "%MINICODE_PROGRAM%" goto run
set "MINICODE_PROGRAM=%~dp0bin\windows-x64\minicode.exe"
if exist "%MINICODE_PROGRAM%" goto run
rem Keep this text's size.
goto fall_back

:run
"%MINICODE_PROGRAM%" %*
exit /b %errorlevel%

rem The text up to :run keeps its length, as cmd reads on there after an update.

:fall_back
rem An update that was killed between two renames leaves only this name.
set "MINICODE_PROGRAM=%~dp0minicode.old.exe"
if exist "%MINICODE_PROGRAM%" goto run
set "MINICODE_PROGRAM=%~dp0bin\windows-x64\minicode.old.exe"
if exist "%MINICODE_PROGRAM%" goto run
set "MINICODE_PROGRAM=%~dp0bin\windows-arm64\minicode.old.exe"
if exist "%MINICODE_PROGRAM%" goto run
echo minicode: this folder holds no build for this version of Windows. 1>&2
exit /b 1

:no_folder
rem cmd has moved here by itself, and the folder that the user was in is lost.
echo minicode: cmd cannot start in a network folder, so this would work in %SystemRoot%. 1>&2
echo Map the share to a drive letter, or run minicode.exe itself from your project. 1>&2
exit /b 1
